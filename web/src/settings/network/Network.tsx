import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { NETWORK_MODES, type NetworkMode } from "@/modes/modes";
import { Choice, Form } from "@/ui/Form";
import { SaveBar } from "@/ui/SaveBar";
import { Loaded } from "@/ui/States";
import { Section } from "../Section";
import { type Draft, faultsIn, type ListName, toDraft, toPolicy } from "./draft";
import { Folders, Lines } from "./fields";

export function Network() {
  const view = useQuery({ queryKey: ["policy"], queryFn: () => answer(api.GET("/api/admin/policy")) });
  return <Loaded query={view}>{(loaded) => <PolicyForm {...loaded} />}</Loaded>;
}

function PolicyForm({ policy, host_registries }: Schemas["PolicyView"]) {
  // Only what was changed is held here, so the rest follows what another admin saves meanwhile.
  const [changes, setChanges] = useState<Partial<Draft>>({});
  const draft = { ...toDraft(policy), ...changes };
  const change = (more: Partial<Draft>) => setChanges({ ...changes, ...more });
  const save = useMutation({
    mutationFn: (sent: Draft) => answer(api.PUT("/api/admin/policy", { body: toPolicy(sent) })),
    meta: { inline: true },
    async onSuccess() {
      await Promise.all([refresh("policy"), refresh("network")]);
      setChanges({});
      toast.success("The network settings are saved.");
    },
  });
  const faults = save.error ? faultsIn(save.error.message, save.variables) : {};
  useEffect(() => {
    if (save.error) document.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [save.error]);
  const list = (name: ListName) => ({
    value: draft[name],
    faults: faults[name],
    onChange: (value: string) => change({ [name]: value }),
  });

  return (
    <Form onSubmit={() => save.mutate(draft)}>
      <fieldset disabled={save.isPending} className="flex min-w-0 flex-col gap-10">
        <Section
          title="Network"
          lead="The most that a sandbox may reach. A session can choose a narrower mode."
        >
          <div role="radiogroup" aria-label="Mode" className="divide-y rounded-lg border">
            {Object.entries(NETWORK_MODES).map(([mode, { name, meaning }]) => (
              <Choice
                key={mode}
                type="radio"
                name="mode"
                title={name}
                meaning={meaning}
                checked={draft.mode === mode}
                onChange={() => change({ mode: mode as NetworkMode })}
              />
            ))}
          </div>
          <div className="rounded-lg border">
            <Choice
              type="checkbox"
              name="web_consent"
              title="Members may allow the whole public web for a private session"
              meaning="Otherwise they approve each host. Either way, the answer is in the audit log."
              checked={draft.web_consent}
              onChange={(web_consent) => change({ web_consent })}
            />
          </div>
        </Section>
        <Section
          title="Rules"
          lead="One a line. They hold as soon as they are saved, on open connections too."
        >
          <div className="rounded-lg border bg-sunken px-3.5 py-2.5 text-xs/5 text-muted">
            <code className="block text-ink">[METHOD,… ][*.]HOST[:PORT][/PATH]</code>
            What is left out matches anything, and a path covers all that is beneath it.{" "}
            <code>*.example.com</code> does not cover <code>example.com</code>.
          </div>
          <Lines
            label="Allow"
            hint="Public destinations that never ask in guarded mode."
            example="GET docs.example.com"
            {...list("allow")}
          />
          <Lines
            label="Deny"
            hint="Refused in every mode, whatever else allows them."
            example="*.pastebin.example"
            {...list("deny")}
          />
          <Lines
            label="Private services"
            hint="On your own network, for guarded and open modes. Using one makes a session private."
            example="wiki.corp.example:8443"
            {...list("private_services")}
          />
          <Lines
            label="Registries"
            hint="Packages can be downloaded from these in every mode but off."
            example="mirror.example.com/cargo"
            {...list("registries")}
          />
          {host_registries.length > 0 && (
            <div className="-mt-2 text-xs/5 text-faint">
              The server’s own pip and npm use these, so they count as registries too:
              <ul aria-label="The server’s registries" className="font-mono wrap-anywhere text-muted">
                {host_registries.map((rule) => (
                  <li key={rule}>{rule}</li>
                ))}
              </ul>
            </div>
          )}
        </Section>
        <Section
          title="Web apps"
          lead="An app that is previewed or shared runs in the viewer’s browser, where it can reach only itself and these hosts."
        >
          <Lines
            label="Preview hosts"
            hint="One a line, over HTTPS. An app can load from these and send its data to them, so list only those that you trust."
            example="cdn.example.com"
            {...list("preview_hosts")}
          />
        </Section>
        <Section title="Inside the sandbox" lead="These apply to each sandbox when it next starts.">
          <Folders
            folders={draft.folders}
            faults={faults.folders}
            onChange={(folders) => change({ folders })}
          />
          <Lines
            label="Hidden programs"
            hint="One name a line. This is a guard rail: the agent can still write or fetch another."
            example="ssh"
            {...list("hidden_programs")}
          />
        </Section>
      </fieldset>
      {Object.keys(changes).length > 0 && (
        <SaveBar
          problem={save.error ? (faults.other?.join(" ") ?? "Mend what is marked.") : undefined}
          busy={save.isPending}
          onDiscard={() => {
            setChanges({});
            save.reset();
          }}
        />
      )}
    </Form>
  );
}
