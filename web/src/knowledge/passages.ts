const EXCERPT = 260;
const LEAD = 60;

/** Parts a passage from the headings that it starts with. Only its place tells one from a comment in code. */
export function headed({ place, text }: { place: string; text: string }) {
  const lead = /^(#{1,6} +.*(\n+|$))+/.exec(text)?.[0] ?? "";
  const headings = lead.match(/.+/g)?.map((line) => line.replace(/^[# ]+|[# ]+$/g, "")) ?? [];
  return headings.at(-1) === place
    ? { headings, body: text.slice(lead.length) }
    : { headings: [], body: text };
}

/** The stretch of a text that has most of a search's words. The parts at odd indexes are those words. */
export function excerpt(whole: string, search: string) {
  const text = whole.replace(/\s+/g, " ").trim();
  const all = search.match(/[\p{L}\p{N}]+/gu) ?? [];
  // Short words are mostly "the" and "how", unless they are codes such as Q2, or all that was asked.
  const telling = all.filter((word) => word.length > 3 || /\d|^.\p{Lu}/u.test(word));
  const words = telling.length ? telling : all;
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])((?:${words.join("|") || "(?!)"})\\p{L}*)`, "giu");
  const found = [...text.matchAll(pattern)];
  const within = (from: number) =>
    new Set(
      found
        .filter(({ index }) => index >= from && index < from + EXCERPT - LEAD)
        .map(([word]) => word.toLowerCase()),
    ).size;
  const best = found.reduce(
    (at, { index }) => (within(index) > within(at) ? index : at),
    found[0]?.index ?? 0,
  );
  const start = best > LEAD && text.length > EXCERPT ? text.lastIndexOf(" ", best - LEAD / 2) + 1 : 0;
  return `${start ? "… " : ""}${text.slice(start)}`.split(pattern);
}
