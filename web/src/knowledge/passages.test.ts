import { expect, test } from "vitest";
import { citedBy } from "./links";
import { excerpt, headed } from "./passages";

const marked = (parts: string[]) => parts.filter((_, index) => index % 2);

test("a heading is parted from its passage, and a comment in code is not", () => {
  expect(headed({ place: "Leave", text: "# Handbook\n\n## Leave\nAsk." })).toEqual({
    headings: ["Handbook", "Leave"],
    body: "Ask.",
  });
  expect(headed({ place: "", text: "# Leave\nask()" }).body).toBe("# Leave\nask()");
});

test("an excerpt starts near where the words are thickest, and marks the telling ones", () => {
  const parts = excerpt(`Refunds vary. ${"the filler ".repeat(60)}The Q2 refund rate fell.`, "the Q2 refund");
  expect(parts[0]).toMatch(/^… .{25,45}$/);
  expect(marked(parts)).toEqual(["Q2", "refund"]);
});

test("a search is never read as a pattern", () => {
  expect(excerpt("a (b", "(.*")).toEqual(["a (b"]);
  expect(marked(excerpt("C++ and Java", "c++"))).toEqual(["C"]);
});

test("only a link to a document of this server is a citation", () => {
  expect(citedBy("/knowledge/documents/a1?passage=12")).toEqual({ id: "a1", passage: 12 });
  expect(citedBy("/knowledge/documents/a1?passage=N")).toEqual({ id: "a1" });
  expect(citedBy("https://example.com/knowledge/documents/a1")).toBeUndefined();
  expect(citedBy("/knowledge/documents/../sources")).toBeUndefined();
});
