import { useQuery } from "@tanstack/react-query";
import { Download, ScrollText } from "lucide-react";
import { type ChangeEvent, useState } from "react";
import { KINDS, Log, OUTCOMES, Pager } from "@/activity/Log";
import { type Entry, type Filter, usePages } from "@/activity/pages";
import { answer, api } from "@/api/client";
import { Button } from "@/ui/Button";
import { useSettled } from "@/ui/browser";
import { Field, SelectField } from "@/ui/Form";
import { Empty, Loaded } from "@/ui/States";
import { usersQuery } from "./Members";
import { Section } from "./Section";

const BLANK = { user_id: "", kind: "", outcome: "", destination: "", session_id: "", since: "", until: "" };

/** The start of a day where the user is, or of one that many days later. */
function midnight(day: string, later = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  return Number.isNaN(date.getTime()) ? "" : date.toISOString();
}

function asQuery(fields: typeof BLANK) {
  const all = { ...fields, since: midnight(fields.since), until: midnight(fields.until, 1) };
  return Object.fromEntries(
    Object.entries(all).flatMap(([name, value]) => (value.trim() ? [[name, value.trim()]] : [])),
  );
}

export function Audit() {
  const users = useQuery(usersQuery).data ?? [];
  const [fields, setFields] = useState(BLANK);
  const wanted = asQuery(fields);
  const filtered = Object.keys(wanted).length > 0;
  const pages = usePages("all", asQuery(useSettled(fields, 250)) as Filter, (query) =>
    answer(api.GET("/api/admin/audit", { params: { query } })),
  );
  const bind = (name: keyof typeof BLANK) => ({
    value: fields[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      setFields({ ...fields, [name]: target.value }),
  });
  const byline = ({ user_id, session_id, rule }: Entry) => (
    <>
      {" · "}
      {user_id
        ? (users.find(({ id }) => id === user_id)?.email ?? user_id)
        : rule.startsWith("single sign-on of ")
          ? "Not logged in"
          : "The server’s terminal"}
      {session_id && (
        <>
          {" · "}
          <button
            type="button"
            title="Show only this session"
            className="whitespace-nowrap underline decoration-edge underline-offset-2 hover:text-ink"
            onClick={() => setFields({ ...fields, session_id })}
          >
            session {session_id}
          </button>
        </>
      )}
    </>
  );
  return (
    <Section
      title="Audit log"
      lead="Every request, approval, limit and change by an admin. Secrets, queries and bodies are not recorded."
      action={
        <Button asChild>
          <a href={`/api/admin/audit/export?${new URLSearchParams(wanted)}`} download>
            <Download /> Export CSV
          </a>
        </Button>
      }
    >
      <div className="grid grid-cols-2 items-end gap-3 sm:grid-cols-4">
        <SelectField label="User" {...bind("user_id")}>
          <option value="">Anyone</option>
          {users.map(({ id, email }) => (
            <option key={id} value={id}>
              {email}
            </option>
          ))}
        </SelectField>
        <SelectField label="Kind" {...bind("kind")}>
          <Options of={KINDS} />
        </SelectField>
        <SelectField label="Outcome" {...bind("outcome")}>
          <Options of={OUTCOMES} />
        </SelectField>
        <Field
          label="Destination"
          placeholder="A host or a member"
          maxLength={300}
          {...bind("destination")}
        />
        <Field label="Session" placeholder="Its id" {...bind("session_id")} />
        <Field label="From" type="date" max={fields.until || "9999-12-30"} {...bind("since")} />
        <Field label="To" type="date" min={fields.since} max="9999-12-30" {...bind("until")} />
        <Button look="quiet" className="h-9!" disabled={!filtered} onClick={() => setFields(BLANK)}>
          Clear filters
        </Button>
      </div>
      <div className="rounded-lg border">
        <Loaded query={pages.query}>
          {(entries) =>
            entries.length ? (
              <div
                key={pages.number}
                tabIndex={0}
                className="max-h-[max(20rem,100dvh-26rem)] overflow-y-auto"
              >
                <Log label="Audit log" entries={entries} byline={byline} />
              </div>
            ) : (
              <Empty
                icon={ScrollText}
                title={filtered ? "No entry matches" : "Nothing has been recorded yet"}
              />
            )
          }
        </Loaded>
        <Pager pages={pages} />
      </div>
    </Section>
  );
}

function Options({ of }: { of: Record<string, { name: string }> }) {
  return [["", { name: "Any" }] as const, ...Object.entries(of)].map(([id, { name }]) => (
    <option key={id} value={id}>
      {name}
    </option>
  ));
}
