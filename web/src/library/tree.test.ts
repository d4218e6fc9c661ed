import { expect, test } from "vitest";
import { clashes, type Entry, listed, refusal, totalsOf } from "./tree";

const entry = (path: string, size?: number, warning = ""): Entry => ({
  path,
  kind: size === undefined ? "folder" : "file",
  size: size ?? 0,
  warning,
  modified_at: "",
});
const picked = (path: string, size = 1) => ({ path, file: new File([new Uint8Array(size)], path) });
const ENTRIES = [
  entry("a10.txt", 1),
  entry("a9.txt", 1),
  entry("z"),
  entry("z/café.txt", 2),
  entry("z/deep"),
  entry("z/deep/key", 3, "A key."),
];

test("folders come first, numbers sort as numbers, and a search looks everywhere", () => {
  expect(listed(ENTRIES, "", "").map(({ path }) => path)).toEqual(["z", "a9.txt", "a10.txt"]);
  expect(listed(ENTRIES, "z", "TXT 10").map(({ path }) => path)).toEqual(["a10.txt"]);
});

test("a folder counts all that is beneath it", () => {
  expect(totalsOf(ENTRIES).get("z")).toEqual({ files: 2, size: 5, suspect: true });
});

test("a name clashes however its accents are spelt, and a ZIP with its folder", () => {
  const files = [picked("cafe\u0301.txt"), picked("deep.ZIP"), picked("a9.txt")];
  expect(clashes(files, "z", ENTRIES)).toEqual(["cafe\u0301.txt", "deep"]);
});

test("each limit is met exactly, and refused one past it", () => {
  const listing = { entries: [], used: 5, limits: { size: 3, count: 2, total: 10 } };
  expect(refusal([picked("a", 3), picked("b", 2)], listing)).toBeUndefined();
  expect(refusal([picked("a", 4)], listing)).toContain("limit of 3 B a file");
  expect(refusal([picked("a"), picked("b"), picked("c")], listing)).toContain("may hold 2");
  expect(refusal([picked("a", 3), picked("b", 3)], listing)).toContain("room for 5 B. Delete");
  const empty = { ...listing, used: 0, limits: { ...listing.limits, total: 5 } };
  expect(refusal([picked("a", 3), picked("b", 3)], empty)).toContain("room for 5 B. Send less");
});
