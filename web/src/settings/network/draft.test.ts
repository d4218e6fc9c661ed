import { expect, test } from "vitest";
import { faultsIn, type Policy, toDraft, toPolicy } from "./draft";

const POLICY: Policy = {
  mode: "guarded",
  allow: ["a.test", "GET b.test/docs"],
  deny: [],
  private_services: [],
  registries: [],
  web_consent: true,
  folders: [{ name: "data", path: "/srv/data" }],
  preview_hosts: ["cdn.test"],
  hidden_programs: [],
};

test("blank lines and spaces around an item are not sent", () => {
  expect(toPolicy({ ...toDraft(POLICY), allow: "\n a.test \n\nGET b.test/docs\n" })).toEqual(POLICY);
});

test("a fault is given the line that it was typed on", () => {
  const draft = { ...toDraft(POLICY), deny: "a.test\n\nb; c", hidden_programs: "a b" };
  const message =
    "deny.1: 'b; c' is not a rule; folders.0.path: String should match pattern '^/'; " +
    "hidden_programs.0: String should match pattern '^\\w'.";
  expect(faultsIn(message, draft)).toEqual({
    deny: ["Line 3: 'b; c' is not a rule."],
    folders: ["Folder 1: A path starts with /."],
    hidden_programs: ["Line 1: A name has only letters, digits and . _ + -."],
  });
});

test("a fault with no place is kept whole", () => {
  expect(faultsIn("/x is not a folder.", toDraft(POLICY))).toEqual({ other: ["/x is not a folder."] });
});
