import clsx from "clsx";

/** Its first two capitals, which tell Gmail from GitHub and Google Drive. */
export function Monogram({ title, large }: { title: string; large?: boolean }) {
  const letters = title.match(/\p{Lu}/gu)?.slice(0, 2) ?? [...title.toUpperCase()].slice(0, 1);
  return (
    <span
      aria-hidden
      data-letters={letters.join("")}
      className={clsx(
        "grid shrink-0 place-items-center rounded-lg border bg-sunken font-semibold tracking-tight text-muted",
        "before:content-[attr(data-letters)]",
        large ? "size-11 text-base" : "size-8 text-xs",
      )}
    />
  );
}
