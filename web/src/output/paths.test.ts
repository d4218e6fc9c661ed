import { expect, test } from "vitest";
import { pathFromLink } from "./paths";

test.each([
  ["chart.png", "outputs/chart.png"],
  ["./photo%20(1).png", "outputs/photo (1).png"],
  ["../data/100%.csv", "data/100%.csv"],
  ["outputs/chart.png", "outputs/chart.png"],
  ["/workspace/a.py", "a.py"],
  ["notes.md#summary", "outputs/notes.md"],
  ["a#b.txt", "outputs/a#b.txt"],
  ["../../up.txt", null],
  ["/api/me", null],
  ["//example.com/a.png", null],
  ["https://example.com/a.png", null],
  ["#heading", null],
])("in outputs/, %s means %s", (link, path) => expect(pathFromLink(link, "outputs")).toBe(path));
