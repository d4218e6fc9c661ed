import { Radar } from "lucide-react";
import { answer, api } from "@/api/client";
import type { Place } from "@/output/place";
import { Toolbar } from "@/output/Toolbar";
import { useWorkspace } from "@/output/workspace";
import { Button } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/States";
import { Log, Pager } from "./Log";
import { type Filter, usePages } from "./pages";

type View = { id?: string; name: string; filter: Filter; none: string };

const ALL: View = { name: "All", filter: {}, none: "No activity yet" };
const VIEWS: View[] = [
  ALL,
  {
    id: "reached",
    name: "Reached",
    filter: { kind: "network", outcome: "allowed" },
    none: "Nothing was reached",
  },
  {
    id: "blocked",
    name: "Blocked",
    filter: { kind: "network", outcome: "blocked" },
    none: "Nothing was blocked",
  },
  { id: "approvals", name: "Approvals", filter: { kind: "approval" }, none: "Nothing needed approval" },
  { id: "limits", name: "Limits", filter: { kind: "limit" }, none: "No limit was hit" },
];

export function Activity({ place, go }: { place: Place; go: (place: Place) => void }) {
  const { session } = useWorkspace();
  const view = VIEWS.find(({ id }) => id === place.show) ?? ALL;
  const pages = usePages(session, view.filter, (query) =>
    answer(
      api.GET("/api/sessions/{session_id}/activity", { params: { path: { session_id: session }, query } }),
    ),
  );
  return (
    <>
      <Toolbar>
        {VIEWS.map(({ id, name }) => (
          <Button
            key={name}
            look="quiet"
            className="h-7!"
            aria-pressed={id === view.id}
            onClick={() => go({ ...place, show: id })}
          >
            {name}
          </Button>
        ))}
      </Toolbar>
      <Loaded query={pages.query}>
        {(entries) =>
          entries.length ? (
            <div key={`${view.id} ${pages.number}`} tabIndex={0} className="min-h-0 flex-1 overflow-y-auto">
              <Log label="Activity" entries={entries} />
            </div>
          ) : (
            <Empty icon={Radar} title={view.none}>
              What this session reaches, what is blocked and the limits that it hits appear here.
            </Empty>
          )
        }
      </Loaded>
      <Pager pages={pages} />
    </>
  );
}
