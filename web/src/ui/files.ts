import { ApiError } from "@/api/client";

/** A file from the user's computer. Its path starts at the folder that they chose, if they chose one. */
export type Picked = { path: string; file: File };

const CLUTTER = new Set([".DS_Store", "Thumbs.db", ".git", "node_modules", "__pycache__"]);
const isWanted = (path: string) => !path.split("/").some((name, depth) => depth && CLUTTER.has(name));

/** Opens the browser's own chooser. */
export function chooseFiles(onChosen: (files: Picked[]) => void, { folder = false, accept = "" } = {}) {
  const input = document.createElement("input");
  Object.assign(input, { type: "file", multiple: true, hidden: true, accept, webkitdirectory: folder });
  input.oncancel = () => input.remove();
  input.onchange = () => {
    const files = [...(input.files ?? [])].map((file) => ({
      path: file.webkitRelativePath || file.name,
      file,
    }));
    input.remove();
    onChosen(files.filter(({ path }) => isWanted(path)));
  };
  document.body.append(input);
  input.click();
}

/** Call it during the drop: the browser empties the list afterwards. */
export async function readDropped(items: DataTransferItemList): Promise<Picked[]> {
  const reading = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry, entry.name) : file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(reading)).flat();
}

async function walk(entry: FileSystemEntry, path: string): Promise<Picked[]> {
  if (!isWanted(path)) return [];
  if (entry.isFile) {
    return [{ path, file: await new Promise((...ends) => (entry as FileSystemFileEntry).file(...ends)) }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
  const found: Picked[] = [];
  for (let batch = await next(); batch.length; batch = await next()) {
    for (const each of batch) found.push(...(await walk(each, `${path}/${each.name}`)));
  }
  return found;
}

export const describeFiles = (files: Picked[]) =>
  files.length === 1 ? (files[0] as Picked).path : `${files.length} files`;

type Watching = { onProgress?: (share: number) => void; signal?: AbortSignal };

/** In one request, by XMLHttpRequest, because fetch reports no progress. */
export function postFiles<T>(url: string, files: Picked[], { onProgress, signal }: Watching = {}) {
  return new Promise<T>((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    request.onloadend = () => {
      if (request.status === 200) resolve(request.response);
      else if (request.status) reject(new ApiError(request.status, request.response));
      else
        reject(
          new Error(`${describeFiles(files)} could not be uploaded. Check the file and the connection.`),
        );
    };
    signal?.addEventListener("abort", () => request.abort());
    const body = new FormData();
    for (const { path, file } of files) body.append("file", file, path);
    request.send(body);
  });
}
