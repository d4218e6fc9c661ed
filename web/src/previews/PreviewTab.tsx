import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import {
  AppWindow,
  ChevronDown,
  Ellipsis,
  ExternalLink,
  FolderDown,
  FolderOpen,
  RotateCcw,
  RotateCw,
  Smartphone,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Artifact, Schemas } from "@/api/types";
import { AskToFix, CheckBar } from "@/output/Check";
import { appArchiveUrl, extensionOf, nameOf } from "@/output/paths";
import type { Place } from "@/output/place";
import { artifactsQuery } from "@/output/queries";
import { Toolbar } from "@/output/Toolbar";
import { useWorkspace } from "@/output/workspace";
import { Button, IconButton } from "@/ui/Button";
import { Menu, MenuChoice, MenuChoices, MenuItem } from "@/ui/Menu";
import { Empty, Loaded, Spinner } from "@/ui/States";
import { LiveApp } from "./LiveApp";
import { ShareButton } from "./ShareButton";
import { useLiveApp } from "./useLiveApp";

/** A server that was started by hand has no artifact. */
type Choice = { path: string; title: string; detail: string; artifact?: Artifact };
type Props = { place: Place; go: (place: Place) => void };

export function appsIn({ entries, servers }: Schemas["Artifacts"]): Choice[] {
  return [
    ...entries
      .filter(({ kind }) => kind === "app")
      .map((artifact) => {
        const { path, title } = artifact;
        return { path, title: title || nameOf(path), detail: path, artifact };
      }),
    ...servers.map(({ port, command }) => ({ path: `port:${port}`, title: `Port ${port}`, detail: command })),
  ];
}

export function PreviewTab(props: Props) {
  return (
    <Loaded query={useQuery(artifactsQuery(useWorkspace().session))}>
      {(listing) => {
        const apps = appsIn(listing);
        return apps[0] ? (
          <Chosen apps={apps} newest={apps[0]} {...props} />
        ) : (
          <Empty icon={AppWindow} title="No app to preview yet">
            Ask for a dashboard, a calculator or any other web app. It runs here, updates as it is edited, and
            can be shared with a link.
          </Empty>
        );
      }}
    </Loaded>
  );
}

function Chosen({ apps, newest, place, go }: Props & { apps: Choice[]; newest: Choice }) {
  const [first] = useState(newest.path); // or an edit to another app would take this one away
  const app = apps.find(({ path }) => path === (place.app ?? first)) ?? newest;
  const picker = (
    <Menu
      trigger={
        <Button look="quiet" aria-label={`App: ${app.title}`} className="min-w-0 shrink! text-ink!">
          <span className="truncate">{app.title}</span> <ChevronDown className="size-3.5 text-faint" />
        </Button>
      }
    >
      <MenuChoices value={app.path} onValueChange={(path) => go({ output: "preview", app: path })}>
        {apps.map(({ path, title, detail }) => (
          <MenuChoice key={path} value={path}>
            <span className="min-w-0 py-1">
              <span className="block truncate">{title}</span>
              <span className="block truncate text-xs text-faint">{detail}</span>
            </span>
          </MenuChoice>
        ))}
      </MenuChoices>
    </Menu>
  );
  const heading = <h2 className="truncate px-2 font-medium">{app.title}</h2>;
  return <Running key={app.path} app={app} heading={apps.length > 1 ? picker : heading} go={go} />;
}

function Running({ app, heading, go }: Pick<Props, "go"> & { app: Choice; heading: ReactNode }) {
  const { session } = useWorkspace();
  const { path, title, artifact } = app;
  const live = useLiveApp(session, path);
  const [narrow, setNarrow] = useState(false);
  const failure = `The app ${path} does not run. Please fix it. It said:\n\n${live.state?.problem}`;
  const files = { output: "files", [extensionOf(path).startsWith("htm") ? "file" : "folder"]: path };
  return (
    <>
      <Toolbar>
        <div className="flex min-w-0 flex-1 items-center">{heading}</div>
        <IconButton label="Reload the app" onClick={live.reload}>
          {live.state?.status === "starting" ? <Spinner /> : <RotateCw className="size-3.5" />}
        </IconButton>
        <IconButton
          label="Phone width"
          aria-pressed={narrow}
          className="max-sm:hidden"
          onClick={() => setNarrow(!narrow)}
        >
          <Smartphone />
        </IconButton>
        <IconButton asChild label="Open full window, in a new tab">
          <a
            href={`/sessions/${session}/app?${new URLSearchParams({ path })}`}
            target="_blank"
            rel="noreferrer"
          >
            <ExternalLink className="size-3.5" />
          </a>
        </IconButton>
        {artifact && (
          <>
            <Menu
              align="end"
              trigger={
                <IconButton label="App menu">
                  <Ellipsis />
                </IconButton>
              }
            >
              <MenuItem asChild>
                <a href={appArchiveUrl(session, path)} download>
                  <FolderDown /> Download ZIP
                </a>
              </MenuItem>
              <MenuItem onSelect={() => go(files)}>
                <FolderOpen /> Show its files
              </MenuItem>
              <MenuItem onSelect={() => live.restart.mutate()}>
                <RotateCcw /> Restart
              </MenuItem>
            </Menu>
            <ShareButton app={artifact} />
          </>
        )}
      </Toolbar>
      {artifact && live.state?.status !== "failed" && <CheckBar artifact={artifact} />}
      <div className={clsx("flex min-h-0 flex-1 justify-center bg-sunken", narrow && "p-4")}>
        <div
          className={clsx(
            "flex w-full min-w-0 flex-col",
            narrow && "box-content max-w-[390px] overflow-hidden rounded-2xl border shadow-lift",
          )}
        >
          <LiveApp title={title} live={live} remedy={<AskToFix look="primary" message={failure} />} />
        </div>
      </div>
    </>
  );
}
