import { useMutation } from "@tanstack/react-query";
import { BookOpen, Pause, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { KINDS } from "@/knowledge/kinds";
import { counted, formatMoment, formatSize } from "@/text/quantities";
import { Confirm } from "@/ui/Dialog";
import { ListRow } from "@/ui/List";
import { MenuItem } from "@/ui/Menu";
import { Badge, Empty } from "@/ui/States";
import { RowMenu } from "./RowMenu";
import { SearchedList } from "./SearchedList";
import { Section } from "./Section";

type Source = Schemas["OverseenSource"];

const ROUTE = "/api/admin/knowledge/sources/{source_id}";
const STATES = { syncing: "Syncing", failed: "Sync failed", paused: "Paused" };

export function Knowledge() {
  return (
    <Section
      title="Knowledge"
      lead="Every member’s sources, private ones too. You can read only what is shared with you."
    >
      <SearchedList
        label="Search by name or owner"
        queryKey={["knowledge", "admin"]}
        load={(query) => answer(api.GET("/api/admin/knowledge/sources", { params: { query } }))}
        row={(source) => <Row key={source.id} source={source} />}
        pollMs={10_000}
        empty={
          <Empty icon={BookOpen} title="There are no sources yet">
            Members add them under Knowledge in the sidebar.
          </Empty>
        }
      />
    </Section>
  );
}

function Row({ source }: { source: Source }) {
  const { name, owner, scope, groups, state, synced_at, uploaded } = source;
  const [asking, setAsking] = useState(false);
  const params = { path: { source_id: source.id } };
  const onSuccess = () => refresh("knowledge");
  const pause = useMutation({
    mutationFn: (paused: boolean) => answer(api.PATCH(ROUTE, { params, body: { paused } })),
    onSuccess,
  });
  const remove = useMutation({ mutationFn: () => answer(api.DELETE(ROUTE, { params })), onSuccess });
  const facts = [
    KINDS[source.kind].title,
    owner ?? "The server’s terminal",
    scope === "organization" ? "for everyone" : groups.length ? `for ${groups.join(", ")}` : "private",
    `${counted(source.documents, "document")}, ${counted(source.passages, "passage")}`,
    uploaded > 0 && formatSize(uploaded),
    synced_at && `synced ${formatMoment(synced_at)}`,
  ];
  return (
    <ListRow icon={KINDS[source.kind].icon} title={name} detail={facts.filter(Boolean).join(" · ")}>
      {state !== "idle" && <Badge>{STATES[state]}</Badge>}
      <RowMenu of={name}>
        <MenuItem onSelect={() => pause.mutate(state !== "paused")}>
          {state === "paused" ? <Play /> : <Pause />}{" "}
          {state === "paused" ? "Resume syncing" : "Pause syncing"}
        </MenuItem>
        <MenuItem danger onSelect={() => setAsking(true)}>
          <Trash2 /> Remove
        </MenuItem>
      </RowMenu>
      {asking && (
        <Confirm
          title={`Remove ${name}?`}
          action="Remove"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={() => setAsking(false)}
        >
          Nobody will find its {counted(source.documents, "document")} again, not even its owner.{" "}
          {source.kind === "uploads" ? "The uploaded files are deleted for good." : "The originals stay."}
        </Confirm>
      )}
    </ListRow>
  );
}
