import { useQuery } from "@tanstack/react-query";
import { useUser } from "@/entry/account";
import { groupsQuery } from "@/settings/queries";
import { type Skill, skillsQuery } from "./queries";

/** Whose a Skill is, who has it, and which other of its name sessions have instead. */
export function useStanding(skill: Skill) {
  const user = useUser();
  const group = useQuery({ ...groupsQuery, staleTime: 5000 }).data?.find(({ id }) => id === skill.group_id);
  const all = useQuery({ ...skillsQuery, staleTime: 5000 }).data;
  const own = skill.owner_id === user.id;
  const audience =
    skill.scope === "organization" ? "Organization" : skill.group_id ? (group?.name ?? "A group") : "Private";
  const winner =
    skill.active || skill.problem ? undefined : all?.find((each) => each.active && each.name === skill.name);
  return {
    own,
    source: skill.built_in ? "Built in" : own ? audience : `By ${authorOf(skill)} · ${audience}`,
    winner,
    winnerLabel: winner && (winner.owner_id === user.id ? "your own" : `the one by ${authorOf(winner)}`),
  };
}

const authorOf = (skill: Skill) => skill.author || (skill.owner_id ? "a member" : "an admin");
