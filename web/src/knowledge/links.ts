export type Cited = { id: string; passage?: number };

export const KNOWLEDGE = { title: "Knowledge", href: "/knowledge" };

export const sourcePage = (id: string) => `/knowledge/sources/${id}`;
export const documentPage = ({ id, passage }: Cited) =>
  `/knowledge/documents/${id}${passage ? `?passage=${passage}` : ""}`;

export function passageIn(search: string) {
  const given = new URLSearchParams(search).get("passage") ?? "";
  return /^[1-9]\d*$/.test(given) ? Number(given) : undefined;
}

/** What a link cites, if it is a citation. */
export function citedBy(link: string): Cited | undefined {
  const [, id, search = ""] = /^\/knowledge\/documents\/(\w+)(\?[^#]*)?(#.*)?$/.exec(link) ?? [];
  return id ? { id, passage: passageIn(search) } : undefined;
}
