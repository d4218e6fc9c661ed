import { BookOpen, BookSearch } from "lucide-react";
import { Citation } from "@/knowledge/Citation";
import { citedBy } from "@/knowledge/links";
import type { CallRow } from "../view";
import { Pane } from "./Pane";
import type { Tool } from "./tool";

/** The links come from the result's sources: its text is the documents', and stays text. */
function Found({ row: { result } }: { row: CallRow }) {
  if (!result) return <p className="px-3 py-2 text-faint">There is no answer yet.</p>;
  const text = (
    <Pane>
      <span className="wrap-anywhere whitespace-pre-wrap text-muted">{result.text}</span>
    </Pane>
  );
  if (!result.sources.length) return text;
  return (
    <>
      <ul aria-label="Documents" className="flex flex-wrap gap-1.5 px-3 py-2 text-base wrap-anywhere">
        {result.sources.map(({ name, link }) => {
          const cited = citedBy(link);
          return <li key={link}>{cited ? <Citation cited={cited}>{name}</Citation> : name}</li>;
        })}
      </ul>
      <details>
        <summary className="px-3 py-1.5 text-xs text-faint hover:bg-hover hover:text-ink">
          The text that the model got
        </summary>
        {text}
      </details>
    </>
  );
}

export const SEARCH_KNOWLEDGE: Tool = {
  icon: BookSearch,
  verbs: ["Searching knowledge", "Searched knowledge", "Tried to search knowledge"],
  subject: "query",
  Body: Found,
};

export const READ_DOCUMENT: Tool = {
  icon: BookOpen,
  verbs: ["Reading", "Read", "Tried to read"],
  subject({ call, result }) {
    const { page } = call.arguments;
    const title = result?.sources[0]?.name ?? "a document";
    return title + (typeof page === "number" && page > 1 ? ` (part ${page})` : "");
  },
  Body: Found,
};
