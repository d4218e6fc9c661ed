import { useQuery } from "@tanstack/react-query";
import { BookX, FileText, RefreshCw, Upload } from "lucide-react";
import { Link } from "wouter";
import { Page } from "@/shell/Page";
import { Button } from "@/ui/Button";
import { DropZone } from "@/ui/DropZone";
import { chooseFiles, readDropped } from "@/ui/files";
import { Empty, Loaded, Problem } from "@/ui/States";
import { Documents } from "./Documents";
import { FORMATS } from "./kinds";
import { KNOWLEDGE } from "./links";
import { type Source, sourcesQuery } from "./queries";
import { SourceMenu, takesFiles, useSync } from "./SourceMenu";
import { Facts, failureOf, Progress } from "./Standing";
import { upload } from "./uploads";

export default function SourcePage({ id }: { id: string }) {
  const sources = useQuery(sourcesQuery);
  const source = sources.data?.find((each) => each.id === id);
  return (
    <Page title={source?.name ?? "Source"} under={KNOWLEDGE}>
      <Loaded query={sources}>
        {() =>
          source ? (
            <Contents source={source} />
          ) : (
            <Empty
              icon={BookX}
              title="There is no such source"
              action={
                <Button asChild>
                  <Link href={KNOWLEDGE.href}>Go to Knowledge</Link>
                </Button>
              }
            >
              It may have been removed, or it may not be shared with you.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Contents({ source }: { source: Source }) {
  const { id, name, options, state } = source;
  const sync = useSync(source);
  const origin = Object.values(options)
    .flat()
    .filter((value) => value && typeof value === "string");
  return (
    <>
      <div className="flex flex-wrap items-start gap-2">
        <div className="flex min-w-0 flex-1 flex-col gap-1 max-sm:basis-full">
          <p className="wrap-anywhere text-muted">
            <Facts source={source} />
          </p>
          {origin.length > 0 && (
            <p className="font-mono text-xs wrap-anywhere text-faint">{origin.join(" · ")}</p>
          )}
          <Progress source={source} />
        </div>
        {source.removable && (
          <div className="flex items-center gap-2">
            <Button disabled={state === "waiting"} onClick={() => sync.mutate()}>
              <RefreshCw /> Sync now
            </Button>
            {takesFiles(source) && (
              <Button look="primary" onClick={() => chooseFiles((files) => upload(id, files))}>
                <Upload /> Add files
              </Button>
            )}
            <SourceMenu source={source} />
          </div>
        )}
      </div>
      {source.failed && <Problem error={new Error(failureOf(source))} />}
      {source.problems > 0 && <Documents source={source} problems />}
      <Documents source={source} problems={false} />
      {!source.documents && !source.problems && state === "idle" && (
        <div className="mt-3 rounded-lg border border-dashed border-edge py-6">
          <Empty icon={FileText} title="There are no documents here">
            {takesFiles(source) && `Drop ${FORMATS}.`}
          </Empty>
        </div>
      )}
      {takesFiles(source) && (
        <DropZone
          title={`Drop to add to ${name}`}
          note="A file replaces one of the same name."
          onDrop={async (items) => upload(id, await readDropped(items))}
        />
      )}
    </>
  );
}
