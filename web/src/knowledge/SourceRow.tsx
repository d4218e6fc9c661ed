import { Link } from "wouter";
import { counted } from "@/text/quantities";
import { Said } from "@/ui/States";
import { KINDS } from "./kinds";
import { sourcePage } from "./links";
import type { Source } from "./queries";
import { SourceMenu } from "./SourceMenu";
import { Facts, failureOf, Progress } from "./Standing";

export function SourceRow({ source }: { source: Source }) {
  const { icon: Icon } = KINDS[source.kind];
  return (
    <li className="relative flex items-center gap-3 py-2.5 pr-2 pl-3.5 first:rounded-t-lg last:rounded-b-lg hover:bg-sunken">
      <Icon className="mt-0.5 self-start text-faint" />
      <div className="flex min-w-0 flex-1 gap-x-4 gap-y-1 max-md:flex-col md:items-center">
        <div className="flex min-w-0 flex-1 flex-col gap-0.5">
          <Link href={sourcePage(source.id)} className="truncate font-medium after:absolute after:inset-0">
            {source.name}
          </Link>
          <p className="text-xs wrap-anywhere text-faint">
            <Facts source={source} />
            {source.problems > 0 && (
              <>
                {" · "}
                <span className="whitespace-nowrap text-warn">
                  {counted(source.problems, "file")} skipped
                </span>
              </>
            )}
          </p>
          {source.failed && (
            <p className="line-clamp-3 text-xs wrap-anywhere text-bad">
              <Said text={failureOf(source)} />
            </p>
          )}
        </div>
        <Progress source={source} />
      </div>
      <SourceMenu source={source} />
    </li>
  );
}
