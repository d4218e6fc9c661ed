import { useQuery } from "@tanstack/react-query";
import { MessageSquare, RotateCw } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { nameOf } from "@/output/paths";
import { artifactsQuery } from "@/output/queries";
import { IconButton } from "@/ui/Button";
import { LiveApp } from "./LiveApp";
import { useLiveApp } from "./useLiveApp";
import { Window } from "./Window";

/** A session's live app in a tab of its own: its origin answers only inside a frame of ours. */
export default function AppPage({ session }: { session: string }) {
  const path = useSearchParams()[0].get("path") ?? "";
  const live = useLiveApp(session, path);
  const artifact = useQuery(artifactsQuery(session)).data?.entries.find((each) => each.path === path);
  const title = artifact?.title || nameOf(path) || "App";
  const actions = (
    <>
      <IconButton label="Reload the app" onClick={live.reload}>
        <RotateCw className="size-3.5" />
      </IconButton>
      <IconButton asChild label="Go to its session">
        <Link href={`/sessions/${session}?${new URLSearchParams({ output: "preview", app: path })}`}>
          <MessageSquare className="size-3.5" />
        </Link>
      </IconButton>
    </>
  );
  return (
    <Window title={title} detail="Live preview, for you alone" actions={actions}>
      <LiveApp title={title} live={live} />
    </Window>
  );
}
