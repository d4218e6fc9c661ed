import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Maximize, MessageSquarePlus, Minimize, Plus, SquareTerminal, Trash2 } from "lucide-react";
import { Tabs } from "radix-ui";
import { lazy, Suspense, useEffect, useState } from "react";
import { Link } from "wouter";
import { hasStatus } from "@/api/client";
import { startIn } from "@/directories/queries";
import { mySandboxQuery } from "@/mysandbox/queries";
import { Boundary } from "@/ui/Boundary";
import { Button, IconButton } from "@/ui/Button";
import { Empty, Loading } from "@/ui/States";
import { DirectoryNotice } from "./DirectoryNotice";
import { closeTerminal, type TerminalPlace } from "./places";
import { addTab, removeTab, select, showPlace, type Tab, useArea } from "./tabs";

const Screen = lazy(() => import("./Screen"));

function titleOf({ place, number }: Tab) {
  if (place.kind === "session") return `Shell ${number}`;
  return number > 1 ? `${place.name} (${number})` : place.name;
}

function useFullScreen() {
  const [full, setFull] = useState(false);
  useEffect(() => {
    if (!full) return;
    function onKey(event: KeyboardEvent) {
      if (event.key !== "Escape" || (event.target as Element).closest("[data-takes-escape]")) return;
      event.stopPropagation(); // neither the shell nor a running turn is to hear it
      setFull(false);
    }
    addEventListener("keydown", onKey, true);
    return () => removeEventListener("keydown", onKey, true);
  }, [full]);
  return [full, setFull] as const;
}

type Props = {
  place: TerminalPlace | null;
  /** The user has switched to a tab of this place. */
  onSwitch?: (place: TerminalPlace) => void;
};

/** Fills a column of flex. A new `place` opens a terminal there, or switches to its tab. */
export function TerminalArea({ place, onSwitch }: Props) {
  const { tabs, active, selections } = useArea(place);
  const current = tabs.find((tab) => tab.key === active);
  const sandbox = useQuery(mySandboxQuery);
  const off = sandbox.data && sandbox.data.status !== "running";
  const [full, setFull] = useFullScreen();
  const [spoken, setSpoken] = useState(false);
  const close = useMutation({
    async mutationFn(tab: Tab) {
      try {
        if (tab.terminal) await closeTerminal(tab.place, tab.terminal);
      } catch (error) {
        if (!hasStatus(error, 404)) throw error;
      }
      removeTab(tab);
    },
  });

  useEffect(() => {
    if (place) showPlace(place);
  }, [place?.id]);
  // Someone who comes back to the page finds their tabs, though no place has been chosen.
  const here = place || sandbox.data?.status === "running" ? (current?.place ?? place) : null;
  const open = () => here && select(addTab(here));

  function switchTo(key: string) {
    const tab = tabs.find((each) => each.key === key) as Tab;
    select(tab);
    onSwitch?.(tab.place);
  }

  return (
    <Tabs.Root asChild value={active ?? ""} activationMode="manual" onValueChange={switchTo}>
      <section
        aria-label="Terminals"
        onKeyDown={(event) => event.key === "Escape" && event.preventDefault()} // or it would stop a turn
        className={clsx("flex min-h-0 min-w-0 flex-1 flex-col bg-surface", full && "fixed inset-0 z-40")}
      >
        <div className="flex h-10 shrink-0 items-center gap-0.5 border-b px-2">
          {tabs.length > 0 && (
            <Tabs.List aria-label="Open terminals" className="flex min-w-0 gap-0.5 overflow-x-auto">
              {tabs.map((tab) => (
                <Tabs.Trigger
                  key={tab.key}
                  value={tab.key}
                  onClick={() => select(tab)}
                  className="flex h-7 shrink-0 items-center gap-1.5 rounded-md px-2 text-muted hover:text-ink aria-selected:bg-hover aria-selected:text-ink"
                >
                  <SquareTerminal className="size-3.5" />
                  <span className="max-w-44 truncate">{titleOf(tab)}</span>
                </Tabs.Trigger>
              ))}
            </Tabs.List>
          )}
          <IconButton label="New terminal" disabled={!here} onClick={open} className="mr-auto">
            <Plus />
          </IconButton>
          {current?.place.kind === "directory" && (
            <Button asChild look="quiet">
              <Link href={startIn(current.place.id)}>
                <MessageSquarePlus className="size-3.5" />
                <span className="max-sm:sr-only">Start a session here</span>
              </Link>
            </Button>
          )}
          {current && (
            <IconButton label="Close this terminal" onClick={() => close.mutate(current)}>
              <Trash2 className="size-3.5" />
            </IconButton>
          )}
          <IconButton
            label={full ? "Exit full screen" : "Full screen"}
            keys={full ? "Esc" : undefined}
            onClick={() => setFull(!full)}
          >
            {full ? <Minimize className="size-3.5" /> : <Maximize className="size-3.5" />}
          </IconButton>
        </div>
        <div className="relative flex min-h-0 flex-1">
          {tabs.length === 0 && (
            <Empty
              icon={SquareTerminal}
              title="No terminal is open"
              action={place && <Button onClick={open}>Open a terminal</Button>}
            >
              {!place &&
                (off
                  ? "Terminals open only while My Sandbox is running."
                  : "Select a working directory to open one there.")}
            </Empty>
          )}
          {tabs.map((tab) => (
            // Those behind keep their size, and their place in the scrollback.
            <Tabs.Content
              key={tab.key}
              value={tab.key}
              forceMount
              tabIndex={-1}
              className={clsx("absolute inset-0 flex flex-col outline-none", tab !== current && "invisible")}
            >
              {tab.place.kind === "directory" && <DirectoryNotice tab={tab} />}
              <Boundary>
                <Suspense fallback={<Loading />}>
                  <Screen
                    tab={tab}
                    focus={tab === current ? `${selections} ${full}` : null}
                    spoken={spoken}
                  />
                </Suspense>
              </Boundary>
            </Tabs.Content>
          ))}
        </div>
        <div className="flex h-7 shrink-0 items-center gap-3 border-t px-3 text-xs whitespace-nowrap text-faint">
          <span className="truncate">{sandbox.data?.name}</span>
          <span className="mr-auto tabular-nums">{tabs.length === 1 ? "1 tab" : `${tabs.length} tabs`}</span>
          <button
            type="button"
            aria-pressed={spoken}
            onClick={() => setSpoken(!spoken)}
            className="sr-only focus:not-sr-only"
          >
            Screen reader mode
          </button>
          {current && <span className="truncate pointer-coarse:hidden">Shift+Tab leaves the terminal</span>}
        </div>
      </section>
    </Tabs.Root>
  );
}
