import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useUser } from "@/entry/account";
import { groupsQuery } from "@/settings/queries";
import { Choice } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { KINDS } from "./kinds";
import type { Source } from "./queries";

type Sharing = Pick<Source, "scope" | "group_ids">;

export const audienceIn = (data: FormData): Sharing => ({
  scope: (data.get("scope") ?? "private") as Source["scope"],
  group_ids: data.getAll("group").map(String),
});

/** A part of a form, which `audienceIn` reads. */
export function Audience({ kind, initial }: { kind: Source["kind"]; initial?: Sharing }) {
  const admin = useUser().role === "admin";
  const [scope, setScope] = useState(initial?.scope ?? "private");
  const choice = (value: Source["scope"]) =>
    ({ type: "radio", name: "audience", checked: scope === value, onChange: () => setScope(value) }) as const;
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">Who can see it</legend>
      <input type="hidden" name="scope" value={scope} />
      <Loaded query={useQuery(groupsQuery)}>
        {(groups) => (
          <div className="divide-y rounded-lg border">
            <Choice title="Only me" meaning="You and your sessions." {...choice("private")} />
            <div>
              <Choice
                title="Groups"
                meaning={
                  groups.length
                    ? "You and their members."
                    : "You are in none. An admin adds groups in Settings."
                }
                disabled={!groups.length}
                {...choice("group")}
              />
              {scope === "group" && (
                <div className="flex flex-wrap gap-x-4 pr-3.5 pb-2 pl-10.5">
                  {groups.map(({ id, name }) => (
                    <label
                      key={id}
                      className="flex min-w-0 cursor-pointer items-center gap-2 py-1 wrap-anywhere"
                    >
                      <input
                        type="checkbox"
                        name="group"
                        value={id}
                        defaultChecked={initial?.group_ids.includes(id) || groups.length === 1}
                        className="size-4 shrink-0 accent-fill"
                      />
                      {name}
                    </label>
                  ))}
                </div>
              )}
            </div>
            <Choice
              title="Everyone"
              meaning={admin ? "All who can log in." : "Only an admin can choose this."}
              disabled={!admin}
              {...choice("organization")}
            />
          </div>
        )}
      </Loaded>
      {KINDS[kind].sharing && <p className="mt-1.5 text-xs text-faint">{KINDS[kind].sharing}</p>}
    </fieldset>
  );
}
