import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "wouter";
import { DirectoriesPanel } from "@/directories/DirectoriesPanel";
import { type Directory, directoriesQuery } from "@/directories/queries";
import { Page } from "@/shell/Page";
import type { TerminalPlace } from "@/terminal/places";
import { TerminalArea } from "@/terminal/TerminalArea";
import { showPlace } from "@/terminal/tabs";
import { Processes } from "./Processes";
import { mySandboxQuery } from "./queries";
import { Resources } from "./Resources";
import { Status } from "./Status";

const placeOf = ({ id, name }: Directory): TerminalPlace => ({ kind: "directory", id, name });

export default function MySandboxPage() {
  // In the address, so that a reload returns to the same terminal.
  const [search, setSearch] = useSearchParams();
  const selected = useQuery(directoriesQuery).data?.find(({ id }) => id === search.get("directory"));
  const running = useQuery(mySandboxQuery).data?.status === "running";

  function open(directory: Directory) {
    if (directory.id === selected?.id) showPlace(placeOf(directory));
    else setSearch({ directory: directory.id }, { replace: true });
    document.getElementById("terminals")?.scrollIntoView({ block: "nearest" });
  }

  return (
    <Page title="My Sandbox" wide>
      <div className="flex flex-col gap-8">
        <div className="flex flex-col gap-4">
          <Status />
          <Resources />
        </div>
        <div className="grid grid-cols-1 items-start gap-6 xl:grid-cols-[minmax(0,2fr)_minmax(0,3fr)]">
          <DirectoriesPanel current={selected?.id} onOpen={open} />
          <div
            id="terminals"
            className="flex h-[26rem] flex-col overflow-hidden rounded-lg border xl:sticky xl:top-4 xl:has-[.fixed]:static"
          >
            <TerminalArea
              place={running && selected ? placeOf(selected) : null}
              onSwitch={({ id }) => setSearch({ directory: id }, { replace: true })}
            />
          </div>
        </div>
        <Processes />
      </div>
    </Page>
  );
}
