import { useMutation, useQuery } from "@tanstack/react-query";
import { Building2, UsersRound } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { answer, api } from "@/api/client";
import { counted } from "@/text/quantities";
import { Confirm } from "@/ui/Dialog";
import { List, ListRow } from "@/ui/List";
import { Loaded } from "@/ui/States";
import { Filter } from "../Filter";
import { groupsQuery } from "../queries";
import { Section } from "../Section";
import { POSITIONS, positionOf } from "./positions";
import { refreshPeople } from "./queries";

type Change = { group?: { id: string; name: string }; on: boolean | null };

const rolloutQuery = { queryKey: ["users", "rollout"], queryFn: () => answer(api.GET("/api/admin/switch")) };

async function send({ group, on }: Change) {
  if (!group) await answer(api.PUT("/api/admin/switch", { body: { on: !!on } }));
  else {
    const params = { path: { group_id: group.id } };
    await answer(api.PUT("/api/admin/groups/{group_id}/switch", { params, body: { on } }));
  }
}

export function Access() {
  const rollout = useQuery(rolloutQuery);
  const groups = useQuery(groupsQuery);
  const [asking, setAsking] = useState<Change>();
  const change = useMutation({
    mutationFn: send,
    onSuccess: () => refreshPeople().then(() => setAsking(undefined)),
  });
  const ask = (wanted: Change) =>
    (wanted.on ?? rollout.data?.on) ? change.mutate(wanted) : setAsking(wanted);
  return (
    <Loaded query={rollout}>
      {({ on, active, using }) => (
        <>
          <Section
            title="Access"
            lead="Whom Sandbox is on for. The others can still log in, and admins can still administer."
          >
            <List>
              <ListRow
                icon={Building2}
                title="The organization"
                detail={`Sandbox is on for ${using.toLocaleString()} of ${counted(active, "active member")}`}
              >
                <Filter
                  label="Sandbox for the organization"
                  value={positionOf(on)}
                  onChange={({ target }) => ask({ on: target.value === "on" })}
                >
                  <option value="on">On</option>
                  <option value="off">Off</option>
                </Filter>
              </ListRow>
            </List>
          </Section>
          <Section
            title="Groups"
            lead="A group’s switch overrides the organization’s. For somebody in several, off wins."
          >
            <Loaded query={groups}>
              {(all) =>
                all.length ? (
                  <List>
                    {all.map((group) => (
                      <ListRow
                        key={group.id}
                        icon={UsersRound}
                        title={group.name}
                        detail={counted(group.members.length, "member")}
                      >
                        <Filter
                          label={`Sandbox for ${group.name}`}
                          value={positionOf(group.sandbox)}
                          onChange={({ target }) => ask({ group, on: POSITIONS[target.value] ?? null })}
                        >
                          <option value="unset">Not set</option>
                          <option value="on">On</option>
                          <option value="off">Off</option>
                        </Filter>
                      </ListRow>
                    ))}
                  </List>
                ) : (
                  <p className="rounded-lg border px-3.5 py-2.5 text-muted">
                    None yet. To begin with one team, add it in <Place id="groups">Groups</Place>.
                  </p>
                )
              }
            </Loaded>
          </Section>
          <Section
            title="One person"
            lead={
              <>
                Their own switch overrides all of these. It is in their menu in{" "}
                <Place id="members">Members</Place>.
              </>
            }
          />
          {asking && (
            <Confirm
              title={`Turn Sandbox off for ${asking.group?.name ?? "the organization"}?`}
              action="Turn off"
              busy={change.isPending}
              onConfirm={() => change.mutate(asking)}
              onClose={() => setAsking(undefined)}
            >
              For everyone who loses it, running turns and sandboxes end, and schedules and shared apps pause.
              Sessions and files are kept.
            </Confirm>
          )}
        </>
      )}
    </Loaded>
  );
}

function Place({ id, children }: { id: string; children: string }) {
  return (
    <Link href={`/settings/${id}`} className="underline underline-offset-2">
      {children}
    </Link>
  );
}
