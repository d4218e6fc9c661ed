import stripAnsi from "strip-ansi";

/** What a terminal would be left showing: no colour codes, and only the last state of a progress bar. */
export function asPrinted(output: string) {
  return stripAnsi(output)
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n")
    .trimEnd();
}
