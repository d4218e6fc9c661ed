import { useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { Link } from "wouter";
import { hasStatus } from "@/api/client";
import { MissingPage, Page } from "@/shell/Page";
import { formatMoment } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Loaded, Notice, Problem } from "@/ui/States";
import { startWith, useCopy } from "./actions";
import { Files } from "./Files";
import { NewSkill } from "./NewSkill";
import { pageOf, type Skill, skillQuery } from "./queries";
import { SkillMenu } from "./SkillMenu";
import { useStanding } from "./standing";
import { NEW_SKILL } from "./unsaved";

export default function SkillPage({ id }: { id: string }) {
  return id === NEW_SKILL ? <NewSkill /> : <SavedSkill id={id} />;
}

function SavedSkill({ id }: { id: string }) {
  const skill = useQuery(skillQuery(id));
  if (hasStatus(skill.error, 404)) return <MissingPage icon={ScrollText} title="There is no such Skill" />;
  return (
    <Page title={skill.data?.name ?? "Skill"} under={{ title: "Skills", href: "/skills" }} wide>
      <Loaded query={skill}>
        {(loaded) => (
          <>
            <Summary skill={loaded} />
            <Files skill={loaded} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Summary({ skill }: { skill: Skill }) {
  const { own, source, winner, winnerLabel } = useStanding(skill);
  const copy = useCopy(skill);
  const facts = [
    source,
    skill.updated_at && `Changed: ${formatMoment(skill.updated_at)}`,
    skill.origin && `From ${skill.origin}`,
  ];
  return (
    <div className="mb-2 flex flex-col gap-3">
      <div className="flex flex-wrap items-center gap-2">
        <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
          <h2 className="text-base font-semibold tracking-tight">{skill.name}</h2>
          <p className="text-xs text-faint">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        {!own && !winner && (
          <Button busy={copy.isPending} onClick={() => copy.mutate()}>
            Make my own copy
          </Button>
        )}
        {skill.active && <Button onClick={() => startWith(skill)}>Use in a new session</Button>}
        <SkillMenu skill={skill} />
      </div>
      {skill.problem && <Problem error={new Error(`Sessions cannot use this Skill. ${skill.problem}`)} />}
      {winner && (
        <Notice>
          Your sessions have another Skill of this name instead:{" "}
          <Link href={pageOf(winner)} className="font-medium underline underline-offset-2">
            {winnerLabel}
          </Link>
          .
        </Notice>
      )}
    </div>
  );
}
