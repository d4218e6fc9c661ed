import { CircleCheck, CircleX } from "lucide-react";
import { Fragment } from "react";
import type { Schemas } from "@/api/types";

export function SignOnTrial({ trial }: { trial: Schemas["Trial"] }) {
  const { person, claims, refusal, role, changes, yours } = trial;
  const facts = {
    Email: person.email ? `${person.email}, ${person.verified ? "verified" : "not verified"}` : "Not sent",
    Name: person.name || "Not sent",
    Subject: person.subject,
    Groups: person.groups && (person.groups.join(", ") || "None"),
    "Would change": changes.join("; "),
    "Claims sent": claims.join(", "),
  };
  const passed = `The test worked. ${yours ? "You" : person.email} would sign in as ${role === "admin" ? "an admin" : "a member"}.`;
  return (
    <div className="rounded-lg border">
      <p role="status" className="flex gap-2 border-b px-3.5 py-2.5 font-medium wrap-anywhere">
        {refusal ? <CircleX className="mt-0.5 text-bad" /> : <CircleCheck className="mt-0.5 text-good" />}
        {refusal ? `The provider answered, but this person would be refused. ${refusal}` : passed}
      </p>
      <dl className="grid grid-cols-[auto_1fr] gap-x-6 gap-y-1 px-3.5 py-2.5">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <Fragment key={name}>
                <dt className="text-muted">{name}</dt>
                <dd className="wrap-anywhere">{value}</dd>
              </Fragment>
            ),
        )}
      </dl>
    </div>
  );
}
