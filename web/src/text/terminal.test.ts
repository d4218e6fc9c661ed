import { expect, test } from "vitest";
import { asPrinted } from "./terminal";

test("colours go, and a progress bar shows its last state", () => {
  expect(asPrinted("\x1b[31mred\x1b[0m\r\n10%\r50%\r100%\ndone\n")).toBe("red\n100%\ndone");
});
