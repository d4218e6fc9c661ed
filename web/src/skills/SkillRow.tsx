import clsx from "clsx";
import { CircleAlert, ScrollText } from "lucide-react";
import { Link } from "wouter";
import { Button } from "@/ui/Button";
import { Badge, Said } from "@/ui/States";
import { pageOf, type Skill } from "./queries";
import { SkillMenu } from "./SkillMenu";
import { useStanding } from "./standing";
import { useUnsaved } from "./unsaved";

export function SkillRow({ skill }: { skill: Skill }) {
  const { source, winnerLabel } = useStanding(skill);
  const unsaved = useUnsaved(skill.id).length > 0;
  const Icon = skill.problem ? CircleAlert : ScrollText;
  return (
    <li className="relative flex items-center gap-3 py-2.5 pr-2 pl-3.5 first:rounded-t-lg last:rounded-b-lg hover:bg-sunken">
      <Icon className={clsx("mt-0.5 self-start", skill.problem ? "text-bad" : "text-faint")} />
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2">
          <Link
            href={pageOf(skill)}
            className={clsx(
              "truncate font-medium after:absolute after:inset-0",
              !skill.active && "text-muted",
            )}
          >
            {skill.name}
          </Link>
          {!skill.built_in && <span className="truncate text-xs text-faint">{source}</span>}
          {winnerLabel && <Badge>Overridden by {winnerLabel}</Badge>}
          {unsaved && <Badge>Unsaved changes</Badge>}
        </div>
        <p
          className={clsx(
            "mt-0.5 text-xs wrap-anywhere",
            skill.problem ? "text-bad" : "line-clamp-2 text-faint sm:line-clamp-1",
          )}
        >
          {skill.problem ? <Said text={skill.problem} /> : skill.description}
        </p>
      </div>
      <div className="relative flex items-center gap-1">
        {skill.problem && skill.editable && (
          <Button asChild>
            <Link href={pageOf(skill)} aria-label={`Mend ${skill.name}`}>
              Mend
            </Link>
          </Button>
        )}
        <SkillMenu skill={skill} />
      </div>
    </li>
  );
}
