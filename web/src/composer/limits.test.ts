import { expect, test } from "vitest";
import { refusal } from "./limits";

const check = (size: number, earlier: number[]) =>
  refusal({ name: "a", size }, earlier, { size: 1024, count: 3, total: 2048 });

test("a file may reach each limit, and is refused by name past it", () => {
  expect(check(1024, [512, 512])).toBeUndefined();
  expect(check(1025, [])).toContain("1 KB for a file");
  expect(check(0, [1, 1, 1])).toContain("3 files for a session");
  expect(check(1024, [1024, 1])).toContain("2 KB for a session");
});
