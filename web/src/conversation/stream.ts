import { createParser } from "eventsource-parser";
import { ApiError, sessionUrl } from "@/api/client";
import type { StreamItem } from "@/api/types";

/** The server speaks every ten seconds, so a connection that is silent for this long is dead. */
const SILENCE_MS = 30_000;

type Follower = {
  after: () => number;
  /** A connection's first batch holds all that was missed, and every draft from its start. */
  onItems: (items: StreamItem[], first: boolean) => void;
  onBreak: (error: unknown) => void;
};

/** Follows a session until `signal` aborts. EventSource would not do: it hides comments, and gives up on a 502. */
export async function follow(session: string, follower: Follower, signal: AbortSignal) {
  let failures = 0;
  while (!signal.aborted) {
    try {
      await connect(session, follower.after(), signal, (items, first) => {
        failures = 0;
        follower.onItems(items, first);
      });
    } catch (error) {
      if (!signal.aborted) follower.onBreak(error);
    }
    await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures++, 3000)));
  }
}

async function connect(session: string, after: number, signal: AbortSignal, deliver: Follower["onItems"]) {
  const silence = new AbortController();
  let timer = setTimeout(() => silence.abort(), SILENCE_MS);
  const items: StreamItem[] = [];
  let caughtUp = false;
  let first = true;
  const parser = createParser({
    onEvent: ({ data }) => items.push(JSON.parse(data)),
    onComment() {
      caughtUp = true;
    },
  });
  try {
    const response = await fetch(`${sessionUrl(session)}/events?after=${after}`, {
      signal: AbortSignal.any([signal, silence.signal]),
    });
    if (!response.ok || !response.body) throw new ApiError(response.status);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (;;) {
      const { value, done } = await reader.read();
      if (done || signal.aborted) throw new ApiError(0);
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), SILENCE_MS);
      parser.feed(value);
      if (caughtUp && (first || items.length)) {
        deliver(items.splice(0), first);
        first = false;
      }
    }
  } finally {
    clearTimeout(timer);
  }
}
