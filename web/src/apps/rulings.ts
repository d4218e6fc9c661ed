import type { Ruling } from "./queries";

/** `choice` is what an admin picks, and `fact` is how a user is told of it. */
export const RULINGS: Record<Ruling, { choice: string; fact: string; tone: string }> = {
  allow: { choice: "Allow", fact: "Allowed", tone: "bg-good-soft text-good" },
  ask: { choice: "Ask", fact: "Asks you first", tone: "bg-warn-soft text-warn" },
  deny: { choice: "Deny", fact: "Denied", tone: "bg-bad-soft text-bad" },
};
