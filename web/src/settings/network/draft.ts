import type { Schemas } from "@/api/types";

export type Policy = Schemas["Policy-Output"];
const LISTS = [
  "allow",
  "deny",
  "private_services",
  "registries",
  "preview_hosts",
  "hidden_programs",
] as const;
export type ListName = (typeof LISTS)[number];
/** A policy as it is typed: each list is text, with one item a line. */
export type Draft = Omit<Policy, ListName> & Record<ListName, string>;
export type Faults = Partial<Record<ListName | "folders" | "other", string[]>>;

const eachList = <T>(make: (name: ListName) => T) =>
  Object.fromEntries(LISTS.map((name) => [name, make(name)])) as Record<ListName, T>;

const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line, index) => ({ item: line.trim(), number: index + 1 }))
    .filter(({ item }) => item);

export const toDraft = (policy: Policy): Draft => ({
  ...policy,
  ...eachList((name) => policy[name].join("\n")),
});

export const toPolicy = (draft: Draft): Policy => ({
  ...draft,
  ...eachList((name) => linesOf(draft[name]).map(({ item }) => item)),
  folders: draft.folders.map(({ name, path }) => ({ name: name.trim(), path: path.trim() })),
});

const PLACE = `(${[...LISTS, "folders"].join("|")})\\.(\\d+)(\\.\\w+)?: `;
const NAME = "A name has only letters, digits and . _ + -";

/** The server names an item by its place in a list, and a person needs the line that they typed it on. */
export function faultsIn(message: string, draft: Draft): Faults {
  const faults: Faults = {};
  const add = (name: keyof Faults, text: string) => {
    faults[name] = [...(faults[name] ?? []), text.replace(/\.?$/, ".")];
  };
  for (const part of message.split(/; (?=\w+(?:\.\w+)*: )/)) {
    const [, name, index, field, said = ""] = part.match(new RegExp(`^${PLACE}(.*)`, "s")) ?? [];
    const shape = field === ".path" ? "A path starts with /" : NAME;
    const text = said.startsWith("String should match pattern") ? shape : said;
    if (!name) add("other", part);
    else if (name === "folders") add(name, `Folder ${Number(index) + 1}: ${text}`);
    else add(name as ListName, `Line ${linesOf(draft[name as ListName])[Number(index)]?.number}: ${text}`);
  }
  return faults;
}
