import { useQuery } from "@tanstack/react-query";
import { Maximize2, Minimize2, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect } from "react";
import { Activity } from "@/activity/Activity";
import { cache } from "@/api/cache";
import { appsIn, PreviewTab } from "@/previews/PreviewTab";
import { useSeat } from "@/spaces/seat";
import { Boundary } from "@/ui/Boundary";
import { IconButton } from "@/ui/Button";
import { MODIFIER, useKeptFocus } from "@/ui/browser";
import { Artifacts, Files } from "./Lists";
import { extensionOf } from "./paths";
import type { Output, Place } from "./place";
import { Preview } from "./previews/Preview";
import { artifactsQuery } from "./queries";
import { TerminalTab } from "./TerminalTab";
import { useWorkspace } from "./workspace";

const TABS = [
  { id: "artifacts", name: "Artifacts", Body: Artifacts },
  { id: "files", name: "Files", Body: Files },
  { id: "preview", name: "Preview", Body: PreviewTab },
  { id: "activity", name: "Activity", Body: Activity },
  { id: "terminal", name: "Terminal", Body: TerminalTab },
];
const RUNNING = ["preview", "terminal"];
const POLL_MS = 3000;

type Props = { output: Output; place: Place; working: boolean; resizable: boolean };

export default function OutputPanel({ output, place, working, resizable }: Props) {
  const { session } = useWorkspace();
  const { go, wide } = output;
  const artifacts = useQuery(artifactsQuery(session));
  const { readOnly, other } = useSeat();
  const offered = TABS.filter(({ id }) => !(readOnly && RUNNING.includes(id)));
  const apps = artifacts.data && !readOnly ? appsIn(artifacts.data) : [];
  const tabs = apps.length
    ? offered.toSorted((a, b) => +(b.id === "preview") - +(a.id === "preview"))
    : offered;
  // A link to an app runs it, except from among the files, where a page is shown as its source.
  const isSource = place.output === "files" && extensionOf(place.file ?? "").startsWith("htm");
  const app = !isSource && apps.find(({ path }) => path === place.file)?.path;
  const here: Place = app ? { output: "preview", app } : place;
  const tab = offered.find(({ id }) => id === here.output)?.id ?? "artifacts";

  // A long command changes files with no event to say so.
  useEffect(() => {
    if (!working) return;
    const poll = () =>
      document.hidden ||
      cache.invalidateQueries({ queryKey: ["workspace", session] }, { cancelRefetch: false });
    const timer = setInterval(poll, POLL_MS);
    return () => clearInterval(timer);
  }, [session, working]);

  const where = `${place.folder} ${here.file} ${here.at}`;
  const body = useKeptFocus(where);

  return (
    <Tabs.Root
      value={tab}
      onValueChange={(id) => go({ output: id })}
      className="flex min-h-0 flex-1 flex-col"
    >
      <div className="flex h-11 shrink-0 items-center gap-0.5 border-b px-2">
        <Tabs.List aria-label="Output" className="mr-auto flex min-w-0 gap-0.5 overflow-x-auto">
          {tabs.map(({ id, name }) => (
            <Tabs.Trigger
              key={id}
              value={id}
              onClick={() => here.file && go({ output: id })}
              className="flex h-7 items-center gap-1.5 rounded-md px-2 font-medium sm:px-2.5 text-muted hover:text-ink aria-selected:bg-hover aria-selected:text-ink"
            >
              {name}
              {id === "artifacts" && !!artifacts.data?.total && (
                <span className="text-xs font-normal text-faint tabular-nums">{artifacts.data.total}</span>
              )}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {resizable && (
          <IconButton label={wide ? "Shrink Output" : "Expand Output"} onClick={() => output.setWide(!wide)}>
            {wide ? <Minimize2 className="size-3.5" /> : <Maximize2 className="size-3.5" />}
          </IconButton>
        )}
        <IconButton label="Close Output" keys={`${MODIFIER} .`} onClick={output.toggle}>
          <X />
        </IconButton>
      </div>
      {other && working && tab !== "activity" && tab !== "terminal" && (
        <p className="border-b bg-sunken px-4 py-1.5 text-xs text-muted">
          These files are brought up to date when {other}’s turn ends.
        </p>
      )}
      <Tabs.Content
        ref={body}
        value={tab}
        tabIndex={-1}
        className="flex min-h-0 flex-1 flex-col outline-none"
      >
        <Boundary key={`${tab} ${where}`}>
          {here.file ? (
            <Preview
              path={here.file}
              at={here.at}
              onBack={() => go({ ...place, file: undefined, at: undefined })}
            />
          ) : (
            TABS.map(({ id, Body }) => id === tab && <Body key={id} place={here} go={go} />)
          )}
        </Boundary>
      </Tabs.Content>
    </Tabs.Root>
  );
}
