import type { Schemas } from "@/api/types";

/** How the server gives the side of a comparison that is a link. */
const LINK = /^→ (.*)\n$/s;
const MOST_COMPARED = 1 << 20;

type Sides = { before: string | null; after: string | null; modes: number[] | null };

/** What there is to say of a change, and whether its two sides are text to compare line by line. */
export function describeChange(
  { change, kind, size }: Schemas["FileChange"],
  { before, after, modes }: Sides,
) {
  const said: string[] = [];
  const [from, to] = [before, after].map((side) => LINK.exec(side ?? "")?.[1]);
  const text = kind === "file" && before !== null && after !== null;
  if (kind === "link") {
    if (change !== "changed") said.push(`A link to ${to ?? from}.`);
    else if (from) said.push(`The link now leads to ${to}, not ${from}.`);
    else said.push(`It was replaced by a link to ${to}.`);
  } else if (kind === "folder") said.push(change === "changed" ? "A folder." : "An empty folder.");
  else if (!text) {
    const earlier = change === "changed" && after !== null;
    if (earlier) said.push("It was not text, or was over 1 MB, so its lines are not compared.");
    else
      said.push(`It is ${size > MOST_COMPARED ? "over 1 MB" : "not text"}, so its lines are not compared.`);
  } else if (!before && !after) said.push("An empty file.");
  if (modes && !from && !to) {
    const [was, is] = modes.map((mode) => mode.toString(8).padStart(3, "0"));
    const [ran, runs] = modes.map((mode) => !!(mode & 0o100));
    const flipped = kind === "file" && ran !== runs;
    const meaning = runs ? ": it is now executable" : ": it is no longer executable";
    said.push(`Its permissions went from ${was} to ${is}${flipped ? meaning : ""}.`);
  }
  return { said, text: text && before !== after };
}
