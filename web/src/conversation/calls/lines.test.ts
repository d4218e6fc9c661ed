import { expect, test } from "vitest";
import { abridge, compare } from "./lines";

const numbers = (count: number) => Array.from({ length: count }, (_, index) => `${index + 1}`);
const SIGNS = { added: "+", removed: "-", same: " " };
const shown = (before: string[], after: string[]) =>
  abridge(compare(before.join("\n"), after.join("\n")).lines).map((line) =>
    line.change === "gap" ? line.count : `${line.number}${SIGNS[line.change]}${line.text}`,
  );

test("changes keep three lines around them, numbered as in the file", () => {
  const after = numbers(30).toSpliced(19, 1).toSpliced(9, 0, "new");
  expect(shown(numbers(30), after).join("|")).toBe(
    "6|7 7|8 8|9 9|10+new|11 10|12 11|13 12|4|18 17|19 18|20 19|20-20|21 21|22 22|23 23|7",
  );
});

test("a line that is repeated is not counted at both ends", () => {
  expect(shown(["a"], ["a", "a"])).toEqual(["1 a", "2+a"]);
});

test("one change in a huge file is found, and so is a huge addition", () => {
  const huge = numbers(150_000);
  expect(shown(huge, huge.with(70_000, "x"))).toHaveLength(10);
  expect(compare("", huge.join("\n")).rough).toBe(false);
});

test("too many changes are shown roughly, and no line is lost", () => {
  const before = numbers(4000);
  const after = before.map((line, index) => (index % 2 ? "x" : line));
  const { lines, rough } = compare(before.join("\n"), after.join("\n"));
  const without = (change: string) => lines.filter((line) => line.change !== change).map(({ text }) => text);
  expect([rough, without("added"), without("removed")]).toEqual([true, before, after]);
});
