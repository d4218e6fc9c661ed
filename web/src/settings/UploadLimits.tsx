import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { formatSize } from "@/text/quantities";
import { Field, Form } from "@/ui/Form";
import { SaveBar } from "@/ui/SaveBar";
import { Loaded } from "@/ui/States";
import { Section } from "./Section";

type Name = keyof Schemas["UploadChoices"];

const MB = 1 << 20;
const KINDS: Record<string, Partial<Record<Name, string>>> = {
  Attachments: {
    attachment_size: "Largest file, in MB",
    attachment_count: "Files in a session",
    attachment_total: "Total for a session, in MB",
  },
  Library: {
    library_size: "Largest file, in MB",
    library_count: "Files in one upload",
    library_total: "Total for a member, in MB",
  },
  Knowledge: { knowledge_size: "Largest file, in MB", knowledge_total: "Total for a member, in MB" },
};

const unitOf = (name: string) => (name.endsWith("count") ? 1 : MB);

export function UploadLimits() {
  const query = useQuery({
    queryKey: ["limits", "admin"],
    queryFn: () => answer(api.GET("/api/admin/upload-limits")),
  });
  return (
    <Section
      title="Upload limits"
      lead="They hold from the next upload. An empty field keeps the default from the server’s environment."
    >
      <Loaded query={query}>{(settings) => <LimitsForm {...settings} />}</Loaded>
    </Section>
  );
}

function LimitsForm({ chosen, defaults }: Schemas["UploadSettings"]) {
  const [typed, setTyped] = useState<Partial<Record<Name, string>>>({});
  const save = useMutation({
    mutationFn() {
      const changes = Object.entries(typed).map(([name, text]) => [
        name,
        text ? Math.round(Number(text) * unitOf(name)) : null,
      ]);
      return answer(
        api.PUT("/api/admin/upload-limits", { body: { ...chosen, ...Object.fromEntries(changes) } }),
      );
    },
    meta: { inline: true },
    async onSuccess() {
      await Promise.all([refresh("limits"), refresh("library")]);
      setTyped({});
      toast.success("The upload limits are saved.");
    },
  });
  function field(name: Name, label: string) {
    const [unit, stored, usual = 0] = [unitOf(name), chosen[name], defaults[name]];
    const inUnits = (amount: number) => String(Number((amount / unit).toPrecision(8)));
    return (
      <Field
        key={name}
        label={label}
        type="number"
        min={unit === MB ? 0.000001 : name === "attachment_count" ? 0 : 1}
        step={unit === MB ? "any" : 1}
        placeholder={inUnits(usual)}
        hint={`Default: ${unit === MB ? formatSize(usual) : usual}`}
        value={typed[name] ?? (typeof stored === "number" ? inUnits(stored) : "")}
        onChange={({ target }) => {
          save.reset();
          setTyped({ ...typed, [name]: target.value });
        }}
      />
    );
  }
  return (
    <Form onSubmit={() => save.mutate()}>
      {Object.entries(KINDS).map(([title, fields]) => (
        <fieldset key={title} disabled={save.isPending} className="min-w-0 rounded-lg border p-3.5">
          <legend className="px-1 font-semibold">{title}</legend>
          <div className="grid gap-3 sm:grid-cols-3">
            {Object.entries(fields).map(([name, label]) => field(name as Name, label))}
          </div>
        </fieldset>
      ))}
      {Object.keys(typed).length > 0 && (
        <SaveBar problem={save.error?.message} busy={save.isPending} onDiscard={() => setTyped({})} />
      )}
    </Form>
  );
}
