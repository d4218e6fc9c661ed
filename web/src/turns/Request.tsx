/** Enough of a turn's message to know which turn is meant. */
export function Request({ text }: { text: string }) {
  return <p className="line-clamp-2 border-l-2 pl-3 wrap-anywhere text-muted">{text.slice(0, 400)}</p>;
}
