import { diffArrays } from "diff";

/** Its number is the one that it has afterwards or, if it was removed, the one that it had. */
export type Line = { change: "added" | "removed" | "same"; text: string; number: number };
/** Unchanged lines that are left out. */
export type Gap = { change: "gap"; count: number };

const CONTEXT = 3;
const EFFORT = { maxEditLength: 1500, timeout: 1000 };

const linesOf = (text: string) => (text ? text.split(/\r?\n/) : []);

/** It is `rough` when matching would take too long: all from the first change to the last is then replaced. */
export function compare(before: string, after: string) {
  const [old, made] = [linesOf(before), linesOf(after)];
  const shorter = Math.min(old.length, made.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === made[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === made.at(-1 - tail)) tail++;
  const [gone, come] = [old.slice(head, old.length - tail), made.slice(head, made.length - tail)];
  const wholesale = [
    { value: gone, removed: true, added: false },
    { value: come, removed: false, added: true },
  ];
  const matched = gone.length && come.length ? diffArrays(gone, come, EFFORT) : wholesale;
  const same = (value: string[]) => ({ value, removed: false, added: false });
  const parts = [same(old.slice(0, head)), ...(matched ?? wholesale), same(old.slice(old.length - tail))];

  const lines: Line[] = [];
  let [was, is] = [0, 0];
  for (const { value, added, removed } of parts) {
    for (const text of value) {
      if (!added) was++;
      if (!removed) is++;
      lines.push({
        change: added ? "added" : removed ? "removed" : "same",
        text,
        number: removed ? was : is,
      });
    }
  }
  return { lines, rough: !matched };
}

/** The changes, each with a few lines around it. */
export function abridge(lines: Line[]) {
  const shown: (Line | Gap)[] = [];
  let run: Line[] = [];
  function endRun(leading: number) {
    const trailing = shown.length ? CONTEXT : 0;
    const count = run.length - trailing - leading;
    if (count < 2) shown.push(...run);
    else shown.push(...run.slice(0, trailing), { change: "gap", count }, ...run.slice(trailing + count));
    run = [];
  }
  for (const line of lines) {
    if (line.change === "same") run.push(line);
    else {
      if (run.length) endRun(CONTEXT);
      shown.push(line);
    }
  }
  endRun(0);
  return shown;
}
