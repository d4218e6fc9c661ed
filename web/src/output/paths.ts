/** Whose files these are. */
export type Holder = { kind: "sessions" | "directories"; id: string };

export const holderUrl = ({ kind, id }: Holder) => `/api/${kind}/${encodeURIComponent(id)}`;

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const extensionOf = (path: string) => /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";

export const downloadUrl = (holder: Holder, path: string) =>
  `${holderUrl(holder)}/files/${path.split("/").map(encodeURIComponent).join("/")}`;

export const archiveUrl = (holder: Holder, path: string) =>
  `${holderUrl(holder)}/archive?${new URLSearchParams({ path })}`;

/** With a README, and without installed packages. */
export const appArchiveUrl = (session: string, path: string) =>
  `${holderUrl({ kind: "sessions", id: session })}/app/archive?${new URLSearchParams({ path })}`;

export function downloadOf(holder: Holder, path: string, kind = "file") {
  if (kind === "app") return appArchiveUrl(holder.id, path);
  return (kind === "folder" || kind === "skill" ? archiveUrl : downloadUrl)(holder, path);
}

/** The path from the workspace's root, or null if it leads outside. */
export function resolvePath(path: string, folder: string) {
  const rooted = path.startsWith("/workspace/");
  if (path.startsWith("/") && !rooted) return null;
  const parts: string[] = [];
  for (const part of (rooted ? path.slice("/workspace/".length) : `${folder}/${path}`).split("/")) {
    if (part === "..") {
      if (!parts.pop()) return null;
    } else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/") || null;
}

/** The workspace file that a link in Markdown means, if any. */
export function pathFromLink(link: string, folder: string) {
  if (!link || /^([a-z][a-z\d+.-]*:|#)/i.test(link)) return null;
  let path = link.replace(/(\.\w+)#[^./]*$/, "$1"); // an anchor follows the extension; a#b.txt is a name
  try {
    path = decodeURIComponent(path);
  } catch {
    // A stray % is part of the name.
  }
  // Models often write a path from the root in a file that is itself under outputs/.
  return resolvePath(path, /^(outputs|attachments)\//.test(path) ? "" : folder);
}
