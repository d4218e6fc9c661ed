import { expect, test } from "vitest";
import { readSheet } from "./csv";

const TABLE = {
  header: ["city", "rain"],
  rows: [
    ["Oslo", "1,5"],
    ["Bern", "2,0"],
  ],
};

test.each([
  ["commas and quotes", 'city,rain\nOslo,"1,5"\nBern,"2,0"', []],
  ["semicolons with decimal commas", "city;rain\nOslo;1,5\nBern;2,0\n", []],
  ["tabs", "city\train\nOslo\t1,5\nBern\t2,0\n", []],
  ["a BOM and CRLF", "\ufeffcity;rain\r\nOslo;1,5\r\nBern;2,0\r\n", []],
  ["mixed line ends", "city;rain\r\nOslo;1,5\nBern;2,0\r", []],
  ["Excel's sep= line", "sep=;\r\ncity;rain\r\nOslo;1,5\r\nBern;2,0", []],
  ["empty rows", "\n;\ncity;rain\n\nOslo;1,5\n ; \nBern;2,0\n;\n", []],
  ["a title", "Rain, by city\n\ncity;rain\nOslo;1,5\nBern;2,0", ["Rain, by city"]],
  ["titles padded by a spreadsheet", "Rain;\n2024;\n;\ncity;rain\nOslo;1,5\nBern;2,0", ["Rain", "2024"]],
])("%s", (_, text, notes) => expect(readSheet(text)).toEqual({ ...TABLE, notes }));

test("one column, and an unnamed first column, keep their headers", () => {
  expect(readSheet("city\nOslo\n")).toEqual({ notes: [], header: ["city"], rows: [["Oslo"]] });
  expect(readSheet(",rain\n0,1.5\n")).toEqual({ notes: [], header: ["", "rain"], rows: [["0", "1.5"]] });
});

test("a line break inside quotes stays in its cell", () => {
  expect(readSheet('a,b\n"x\ny",007\n').rows).toEqual([["x\ny", "007"]]);
});
