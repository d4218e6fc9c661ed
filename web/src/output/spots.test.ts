import { expect, test } from "vitest";
import { columnName, spotOf } from "./spots";

test.each([
  ["slide 3", { page: 3 }],
  ["page 12", { page: 12 }],
  ["Summary!B4", { cell: { sheet: "Summary", row: 4, column: 2 } }],
  ["'Ann''s, wow!'!AA10", { cell: { sheet: "Ann's, wow!", row: 10, column: 27 } }],
  ["slide 0", undefined],
  ["console", undefined],
  ["", undefined],
])("the place %s", (place, spot) => expect(spotOf(place)).toEqual(spot));

test("columns are named as in a spreadsheet", () =>
  expect([1, 26, 27, 52, 703].map(columnName)).toEqual(["A", "Z", "AA", "AZ", "AAA"]));
