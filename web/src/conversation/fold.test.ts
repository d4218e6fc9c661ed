import { expect, test } from "vitest";
import type { StreamItem } from "@/api/types";
import { dropDrafts, fold } from "./fold";
import { EMPTY_VIEW, type View } from "./view";

type Loose = { type: string; [field: string]: unknown };

/** Numbers the stored events, as the log does. */
function log(...items: Loose[]) {
  let seq = 0;
  const live = (item: Loose) => item.type.endsWith("_delta") || ["status", "changed"].includes(item.type);
  return items.map((item) => ({
    agent_id: null,
    ...item,
    ...(live(item) ? {} : { seq: ++seq, at: `t${seq}` }),
  })) as StreamItem[];
}
const user = (text: string, message_id?: string) => ({
  type: "user_message",
  text,
  message_id,
  attachments: [],
});
const reply = (text: string, thinking = "") => ({ type: "assistant_message", text, thinking });
const call = (call_id: string, name = "bash") => ({ type: "tool_call", call_id, name, arguments: {} });
const result = (call_id: string, name = "bash", status = "ok") => ({
  type: "tool_result",
  call_id,
  name,
  status,
  text: call_id,
});
const text = (text: string) => ({ type: "text_delta", text });
const printed = (call_id: string, text: string) => ({ type: "output_delta", call_id, text });
const tasks = (status: string) => ({ type: "tasks_updated", tasks: [{ title: "Plan", status }] });
const end = { type: "turn_finished", status: "completed", outputs: ["outputs/a.md"] };
const view = (...items: Loose[]) => fold(EMPTY_VIEW, log(...items));

test("an answer that is sent back is superseded, and one that is only checked stays the reply", () => {
  const checked = (repair: boolean) => ({ type: "artifacts_checked", checks: [], repair });
  const { rows } = view(user("Go"), reply("First"), checked(true), reply("Second"), checked(false), end).main;
  expect(rows.map((row) => row.kind)).toEqual(["user", "superseded", "checks", "reply", "checks", "ending"]);
  expect(rows.at(-1)).toMatchObject({ reply: "Second" });
});

const TURN = log(
  user("Go", "m1"),
  text("Lo"),
  reply("Looking", "Hm"),
  call("a"),
  call("b"),
  printed("a", "1"),
  result("b"),
  result("a"),
  reply("Done"),
  end,
);

test("a turn becomes rows, with each result beside its call", () => {
  const { main, began, started, files } = fold(EMPTY_VIEW, TURN);
  expect(main.rows).toMatchObject([
    { kind: "user", text: "Go" },
    { kind: "thinking", text: "Hm" },
    { kind: "reply", text: "Looking" },
    { kind: "call", output: "", result: { text: "a" } },
    { kind: "call", result: { text: "b" } },
    { kind: "reply", text: "Done" },
    { kind: "ending", began: "t1", reply: "Done" },
  ]);
  expect(new Set(main.rows.map((row) => row.key)).size).toBe(7);
  expect([began, [...started], [...files]]).toEqual([null, ["m1"], ["outputs/a.md"]]);
});

test("where the batches are cut makes no difference, and an earlier view never changes", () => {
  for (let cut = 0; cut <= TURN.length; cut++) {
    const half = fold(EMPTY_VIEW, TURN.slice(0, cut));
    const copy = structuredClone(half);
    expect(fold(half, TURN.slice(cut))).toEqual(fold(EMPTY_VIEW, TURN));
    expect(half).toEqual(copy);
  }
});

test("an event that comes twice counts once", () => {
  const whole = fold(EMPTY_VIEW, TURN);
  expect(
    fold(
      whole,
      TURN.filter((item) => "seq" in item),
    ),
  ).toEqual(whole);
});

test("a new connection's drafts replace the old ones", () => {
  const drafts = [printed("a", "begun"), text("Half")];
  const again = fold(dropDrafts(view(user("Go"), call("a"), ...drafts)), log(...drafts));
  expect(again.main).toMatchObject({ draft: { text: "Half" }, rows: [{}, { output: "begun" }] });
});

test("a status voids the reply so far, and the next text ends the status", () => {
  const items = [user("Go"), text("First"), { type: "status", text: "Retrying" }];
  expect(view(...items).main.draft).toEqual({ text: "", thinking: "", status: "Retrying" });
  expect(view(...items, text("Second")).main.draft).toEqual({ text: "Second", thinking: "", status: "" });
});

test("a flood of output keeps only its end", () => {
  const [row] = view(call("a"), printed("a", `${"x".repeat(99_999)}!`)).main.rows;
  expect(row).toMatchObject({ output: `${"x".repeat(15_999)}!` });
});

test("tasks are checked off in place, with one card a turn", () => {
  const first = [
    user("Go"),
    call("t", "update_tasks"),
    tasks("pending"),
    result("t", "update_tasks"),
    tasks("done"),
    end,
  ];
  expect(view(...first, user("More"), tasks("pending")).main.rows).toMatchObject([
    { kind: "user" },
    { kind: "tasks", key: 3, open: false, tasks: [{ status: "done" }] },
    { kind: "ending" },
    { kind: "user" },
    { kind: "tasks", open: true, tasks: [{ status: "pending" }] },
  ]);
});

test("a question closes with its answer, or with its turn", () => {
  const asked = [user("Go"), call("q", "ask_user"), { type: "question_asked" }];
  expect(view(...asked).main.rows[1]).toMatchObject({ kind: "question", open: true });
  for (const next of [{ ...user("2015"), type: "question_answered" }, end]) {
    expect(view(...asked, next).main.rows[1]).toMatchObject({ open: false });
  }
});

test("a subagent has a thread of its own, and ends with the call that started it", () => {
  const own = [{ type: "subagent_started", title: "Part", prompt: "Do it" }, text("On it")];
  const items = [user("Go"), call("s", "delegate"), ...own.map((item) => ({ ...item, agent_id: "s" }))];
  expect(view(...items)).toMatchObject({
    subagents: [{ id: "s", status: "running" }],
    threads: { s: { rows: [{ text: "Do it" }], draft: { text: "On it" } } },
    main: { rows: [{}, {}], draft: { text: "" } },
  });
  expect(view(...items, result("s", "delegate", "interrupted"), end)).toMatchObject({
    subagents: [{ status: "interrupted" }],
    threads: { s: { draft: { text: "" } } },
  });
});

test("a request for approval does not displace an open question", () => {
  const asked = { type: "approval_requested", approval_id: "a1" };
  const { rows } = view(user("Go"), asked, { type: "question_asked" }, asked).main;
  expect(rows.map((row) => row.kind)).toEqual(["user", "approval", "approval", "question"]);
});

test("each App that was needed is offered once, below the reply, until the user speaks", () => {
  const needs = (app: string, agent_id?: string) => ({
    ...result("a", "use_app", "error"),
    connect: app,
    agent_id: agent_id ?? null,
  });
  const turn = [
    user("Go"),
    needs("slack"),
    needs("slack", "sub"),
    needs("gmail", "sub"),
    reply("Stuck"),
    end,
  ];
  expect(view(...turn).main.rows).toMatchObject([
    { kind: "user" },
    { kind: "reply" },
    { app: "slack", open: true },
    { app: "gmail", open: true },
    { kind: "ending", reply: "Stuck" },
  ]);
  const offers = view(...turn, user("Again"), needs("gmail")).main.rows.filter(
    (row) => row.kind === "connect",
  );
  expect(offers.map(({ app, open }) => `${app} ${open}`)).toEqual([
    "slack false",
    "gmail false",
    "gmail true",
  ]);
});

const undone = (first_seq: number) => ({ type: "turns_undone", first_seq });
const redone = (undo_seq: number) => ({ type: "undo_reverted", undo_seq });
const outline = ({ main }: View) =>
  main.rows.flatMap((row) =>
    row.kind === "user" ? row.text : row.kind === "undone" ? `undo ${row.key}` : [],
  );

test("a turn's ending names the message that began it, and not an answer", () => {
  const answered = { ...user("2015"), type: "question_answered" };
  const { rows } = view(user("A"), end, user("B"), { type: "question_asked" }, answered, end).main;
  expect(rows.at(-1)).toMatchObject({ request: { key: 3, text: "B" } });
});

test("an undo takes its turns' rows, tasks and subagents away, and a redo brings the same back", () => {
  const delegating = (id: string) => [
    user(id),
    tasks("done"),
    call(id, "delegate"),
    { type: "subagent_started", title: id, prompt: "Do it", agent_id: id },
    result(id, "delegate"),
    reply("Done", "Hm"),
    end,
  ];
  const items = log(...delegating("a"), ...delegating("b"), undone(8), redone(15));
  const [one, two] = [fold(EMPTY_VIEW, items.slice(0, 7)), fold(EMPTY_VIEW, items.slice(0, 14))];
  const after = fold(two, items.slice(14, 15));
  expect(after.main.rows.slice(0, -1)).toEqual(one.main.rows);
  expect(after.main.rows.at(-1)).toMatchObject({ kind: "undone", key: 15 });
  expect([after.subagents, after.threads]).toEqual([one.subagents, one.threads]);
  expect(Object.keys(two.threads)).toEqual(["a", "b"]);
  expect(fold(after, items.slice(15))).toEqual({ ...two, seq: 16 });
});

test("undos nest, and are redone the latest first, however the batches are cut", () => {
  const steps: [Loose[], string[]][] = [
    [
      [user("A"), end, user("B"), end, undone(3)],
      ["A", "undo 5"],
    ],
    [[undone(1)], ["undo 6"]],
    [[redone(6)], ["A", "undo 5"]],
    [[redone(5)], ["A", "B"]],
    [
      [undone(3), user("C"), end],
      ["A", "undo 9", "C"],
    ],
    [[undone(10)], ["A", "undo 9", "undo 12"]],
    [[undone(1)], ["undo 13"]],
    [
      [redone(13), redone(12)],
      ["A", "undo 9", "C"],
    ],
  ];
  const items = log(...steps.flatMap(([added]) => added));
  let [live, count] = [EMPTY_VIEW, 0];
  for (const [added, expected] of steps) {
    const [earlier, copy] = [live, structuredClone(live)];
    count += added.length;
    live = fold(live, items.slice(count - added.length, count));
    expect(outline(live)).toEqual(expected);
    expect(live).toEqual(fold(EMPTY_VIEW, items.slice(0, count)));
    expect(earlier).toEqual(copy);
  }
});

test("a set-up script's row takes the place of its status", () => {
  const { main } = view(user("Go"), { type: "status", text: "Running" }, { type: "workspace_prepared" });
  expect(main).toMatchObject({ rows: [{}, { kind: "prepared" }], draft: { status: "" } });
});
