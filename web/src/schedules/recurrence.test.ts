import { expect, test } from "vitest";
import { fromCron, type Recurrence, toCron } from "./recurrence";

let seed = 20270328;
function below(limit: number) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}
const oneOf = <T>(...options: T[]) => options[below(options.length)] as T;

test("what the picker writes, it reads back as the same choice", () => {
  for (let round = 0; round < 2000; round++) {
    const chosen: Recurrence = {
      kind: oneOf("hourly", "daily", "weekdays", "weekly", "monthly"),
      hour: below(24),
      minute: below(60),
      days: [...new Set([below(7), below(7), below(7)])],
      date: oneOf("L", String(1 + below(28))),
      cron: "",
    };
    const read = fromCron(toCron(chosen));
    expect([read.kind, toCron(read)]).toEqual([chosen.kind, toCron(chosen)]);
  }
});

test("opening a schedule in the editor never changes its expression", () => {
  const field = () =>
    oneOf("*", "*", "*", "0", "5", "07", "31", "60", "L", "1-5", "*/2", "3,1", "1,1", "MON");
  for (let round = 0; round < 5000; round++) {
    const cron = Array.from({ length: 5 }, field).join(" ");
    expect(toCron(fromCron(cron))).toBe(cron);
  }
});
