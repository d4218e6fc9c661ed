import { useQuery } from "@tanstack/react-query";
import { BookOpen, Plus } from "lucide-react";
import { useEffect, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { Page } from "@/shell/Page";
import { Button } from "@/ui/Button";
import { useSettled } from "@/ui/browser";
import { DropZone } from "@/ui/DropZone";
import { SearchField } from "@/ui/Form";
import { readDropped } from "@/ui/files";
import { List } from "@/ui/List";
import { Empty, Loaded } from "@/ui/States";
import { AddSource, type Draft } from "./AddSource";
import { Hits } from "./Hits";
import { FORMATS } from "./kinds";
import { type Source, sourcesQuery } from "./queries";
import { SourceRow } from "./SourceRow";

export default function KnowledgePage() {
  const sources = useQuery(sourcesQuery);
  const [typed, setTyped] = useState(() => new URLSearchParams(location.search).get("search") ?? "");
  const search = useSettled(typed.trim(), 250);
  const [draft, setDraft] = useState<Draft>();
  useEffect(() => {
    // So that Back from a document finds the same hits.
    navigate(`/knowledge${search && `?${new URLSearchParams({ search })}`}`, { replace: true });
  }, [search]);
  return (
    <Page title="Knowledge">
      <div className="flex flex-wrap gap-2 max-sm:*:grow">
        <SearchField
          label="Search company knowledge"
          value={typed}
          maxLength={2000}
          onSearch={setTyped}
          className="flex-1 max-sm:basis-full"
        />
        <Button look="primary" onClick={() => setDraft({ files: [] })}>
          <Plus /> Add a source
        </Button>
      </div>
      <p className="text-xs text-faint">
        Quor searches these sources as it works, and cites what it uses. Each person finds only what they may
        see.
      </p>
      <Loaded query={sources}>
        {(all) => (search && all.length ? <Hits search={search} sources={all} /> : <Sources sources={all} />)}
      </Loaded>
      {draft && <AddSource draft={draft} onDraft={setDraft} onAdded={() => setTyped("")} />}
      <DropZone
        title="Drop to add as a source"
        note={FORMATS}
        onDrop={async (items) => {
          const dropped = await readDropped(items);
          setDraft((before) => ({ kind: "uploads", files: [...(before?.files ?? []), ...dropped] }));
        }}
      />
    </Page>
  );
}

function Sources({ sources }: { sources: Source[] }) {
  if (!sources.length) {
    return (
      <div className="mt-3 rounded-lg border border-dashed border-edge py-6">
        <Empty icon={BookOpen} title="There are no sources yet">
          Drop documents here, or add a website, a repository, Google Drive, Slack or Notion.
        </Empty>
      </div>
    );
  }
  return (
    <section aria-label="Sources" className="mt-3">
      <h2 className="mb-2 font-medium">Sources</h2>
      <List>
        {sources.map((source) => (
          <SourceRow key={source.id} source={source} />
        ))}
      </List>
    </section>
  );
}
