import type { Schemas } from "@/api/types";
import { folderOf } from "@/output/paths";
import { counted, formatSize } from "@/text/quantities";
import type { Picked } from "@/ui/files";
import { matches } from "@/ui/search";

export type Listing = Schemas["LibraryListing"];
export type Entry = Schemas["LibraryEntry"];

/** In the form that the server stores: a Mac spells accents another way. */
export const join = (folder: string, name: string) => (folder ? `${folder}/${name}` : name).normalize();
export const isWithin = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`);
export const pageOf = (folder: string) => `/library${folder && `?${new URLSearchParams({ folder })}`}`;

/** What the folder holds or, for a search, what matches anywhere. Folders come first. */
export function listed(entries: Entry[], folder: string, search: string) {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  return entries
    .filter(({ path }) => (search ? matches(search, path) : folderOf(path) === folder))
    .sort((first, second) => compare(second.kind, first.kind) || compare(first.path, second.path));
}

export type Totals = { files: number; size: number; suspect: boolean };

/** For each folder that has a file anywhere beneath it. */
export function totalsOf(entries: Entry[]) {
  const totals = new Map<string, Totals>();
  for (const { kind, path, size, warning } of entries) {
    for (let folder = folderOf(path); folder && kind === "file"; folder = folderOf(folder)) {
      const sum = totals.get(folder) ?? { files: 0, size: 0, suspect: false };
      totals.set(folder, { files: sum.files + 1, size: sum.size + size, suspect: sum.suspect || !!warning });
    }
  }
  return totals;
}

/** Why the server would refuse the upload. It saves a long wait. */
export function refusal(files: Picked[], { used, limits }: Listing) {
  if (!files.length) return "There is no file in that. To make an empty folder, use New folder.";
  if (files.length > limits.count) {
    return `That is ${counted(files.length, "file")}, and an upload may hold ${limits.count}. Send them in parts.`;
  }
  const large = files.find(({ file }) => file.size > limits.size);
  if (large) return `${large.path} is larger than the limit of ${formatSize(limits.size)} a file. Split it.`;
  const size = files.reduce((sum, { file }) => sum + file.size, 0);
  if (used + size > limits.total) {
    const room = formatSize(Math.max(0, limits.total - used));
    const advice = size > limits.total ? "Send less, or ask an admin for more room" : "Delete something";
    return `That is ${formatSize(size)}, and the Library has room for ${room}. ${advice}.`;
  }
}

/** The files whose names are taken. A ZIP is not read here, so it is judged by the folder of its name. */
export function clashes(files: Picked[], folder: string, entries: Entry[]) {
  const taken = new Set(entries.map(({ path }) => path));
  return files.map(({ path }) => path.replace(/\.zip$/i, "")).filter((path) => taken.has(join(folder, path)));
}
