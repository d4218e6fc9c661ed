import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Confirm } from "@/ui/Dialog";
import { Form, SelectField } from "@/ui/Form";
import { SaveBar } from "@/ui/SaveBar";
import { Loaded } from "@/ui/States";
import { Section } from "./Section";

type Policy = Schemas["RetentionPolicy-Output"];

const KINDS = [
  {
    kind: "sessions",
    label: "Idle sessions",
    nouns: ["session", "sessions"],
    meaning:
      "Counted from the last message or edit. The conversation and its files go; working directories and shared apps stay.",
  },
  {
    kind: "checkpoints",
    label: "Checkpoints",
    nouns: ["checkpoint", "checkpoints"],
    meaning:
      "Older turns can no longer be undone, compared or forked. Today’s files and their newest checkpoint always stay.",
  },
  {
    kind: "audit",
    label: "Audit entries",
    nouns: ["audit entry", "audit entries"],
    meaning: "Receipts and undo read them too, to say what a session did outside its sandbox.",
  },
] as const;
const PERIODS = [7, 30, 90, 180, 365, 730, 1095, 2555];

const counted = (count: number, [one, many]: readonly [string, string]) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const period = (days: number) =>
  days % 365 ? counted(days, ["day", "days"]) : counted(days / 365, ["year", "years"]);

export function Retention() {
  const saved = useQuery({ queryKey: ["retention"], queryFn: () => answer(api.GET("/api/admin/retention")) });
  return (
    <Section
      title="Retention"
      lead="How long Quor keeps things before it deletes them for good. Backups keep what they already hold."
    >
      <Loaded query={saved}>{(policy) => <PolicyForm policy={policy} />}</Loaded>
    </Section>
  );
}

function PolicyForm({ policy }: { policy: Policy }) {
  const [changes, setChanges] = useState<Partial<Policy>>({});
  const [doomed, setDoomed] = useState("");
  const draft = { ...policy, ...changes };
  const save = useMutation({
    mutationFn: () => answer(api.PUT("/api/admin/retention", { body: draft })),
    async onSuccess() {
      await refresh("retention");
      setChanges({});
      setDoomed("");
      toast.success("Retention is saved.");
    },
  });
  const weigh = useMutation({
    mutationFn: () => answer(api.GET("/api/admin/retention/effect", { params: { query: draft } })),
    onSuccess(effect) {
      const parts = KINDS.filter(({ kind }) => effect[kind]).map((each) =>
        counted(effect[each.kind], each.nouns),
      );
      if (parts.length) setDoomed(new Intl.ListFormat("en-GB").format(parts));
      else save.mutate();
    },
  });
  return (
    <Form onSubmit={() => weigh.mutate()}>
      <div className="divide-y rounded-lg border">
        {KINDS.map(({ kind, label, meaning }) => (
          <div key={kind} className="grid items-end gap-x-6 gap-y-1.5 p-3.5 sm:grid-cols-[12rem_1fr]">
            <SelectField
              label={label}
              aria-describedby={`${kind}-meaning`}
              value={draft[kind] ?? ""}
              onChange={({ target }) => setChanges({ ...changes, [kind]: Number(target.value) || null })}
            >
              <option value="">Keep for ever</option>
              {[...new Set([...PERIODS, policy[kind] ?? 7])]
                .sort((a, b) => a - b)
                .map((days) => (
                  <option key={days} value={days}>
                    Keep for {period(days)}
                  </option>
                ))}
            </SelectField>
            <p id={`${kind}-meaning`} className="flex min-h-9 items-center text-xs text-muted">
              {meaning}
            </p>
          </div>
        ))}
      </div>
      {KINDS.some(({ kind }) => draft[kind] !== policy[kind]) && (
        <SaveBar busy={weigh.isPending || save.isPending} onDiscard={() => setChanges({})} />
      )}
      {doomed && (
        <Confirm
          title="Delete what is older?"
          action="Save and delete"
          busy={save.isPending}
          onConfirm={() => save.mutate()}
          onClose={() => setDoomed("")}
        >
          This deletes {doomed} now, and more as time passes. Only a backup can bring them back.
        </Confirm>
      )}
    </Form>
  );
}
