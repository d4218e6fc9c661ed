import { useQueries } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { appQuery, useAppTitles } from "@/apps/queries";
import { isWider, NETWORK_MODES, type NetworkMode, useWidestNetwork } from "@/modes/modes";
import { Button } from "@/ui/Button";
import { Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Choice, Field, Form, SelectField } from "@/ui/Form";
import { Picker } from "@/ui/Picker";
import type { Plan } from "./queries";
import { describeGrant } from "./wording";

type Props = { plan: Plan; onChange: (change: Partial<Plan>) => void };

export function Grants({ plan: { grants, apps, network_mode }, onChange }: Props) {
  const titleOf = useAppTitles();
  const widest = useWidestNetwork();
  const [adding, setAdding] = useState<"host" | "action">();
  const [seen, setSeen] = useState([...grants, "web"]); // one that is unticked stays, to be ticked again
  const actions = useQueries({ queries: apps.map(appQuery) })
    .flatMap(({ data }) => data?.actions.map((action) => ({ ...action, app: data.id })) ?? [])
    .filter(({ policy, effect }) => policy === "ask" && effect !== "destructive")
    .map(({ app, name, summary }) => ({ grant: `action ${app}: ${name}`, description: summary }))
    .map((action) => ({ ...action, name: describeGrant(action.grant, titleOf) }));
  const close = () => setAdding(undefined);
  function add(grant?: string) {
    if (!grant) return;
    setSeen([...seen, grant]);
    onChange({ grants: [...new Set([...grants, grant])] });
    close();
  }
  function meaningOf(grant: string) {
    if (grant === "web")
      return "Even after a run has read private data. A page that it reads could lead it to send that out.";
    if (grant.startsWith("host ")) return "Any request, even after a run has read private data.";
    return actions.find((action) => action.grant === grant)?.description ?? "It is done in your name.";
  }
  return (
    <>
      <div className="divide-y rounded-lg border">
        {[...new Set(seen)].sort().map((grant) => (
          <Choice
            key={grant}
            type="checkbox"
            name="grant"
            title={describeGrant(grant, titleOf)}
            meaning={meaningOf(grant)}
            checked={grants.includes(grant)}
            onChange={(on) =>
              onChange({ grants: on ? [...grants, grant] : grants.filter((each) => each !== grant) })
            }
          />
        ))}
      </div>
      <div className="flex flex-wrap gap-2">
        <Button onClick={() => setAdding("host")}>
          <Plus /> Allow a site
        </Button>
        {actions.length > 0 && (
          <Button onClick={() => setAdding("action")}>
            <Plus /> Allow an App’s action
          </Button>
        )}
      </div>
      <SelectField
        label="Network"
        value={network_mode ?? ""}
        onChange={({ target }) => onChange({ network_mode: (target.value as NetworkMode) || null })}
      >
        <option value="">As the organization has it{widest && `: ${NETWORK_MODES[widest].name}`}</option>
        {Object.entries(NETWORK_MODES).map(([mode, { name, meaning }]) => (
          <option key={mode} value={mode} disabled={widest && isWider(mode as NetworkMode, widest)}>
            {name}. {meaning}
          </option>
        ))}
      </SelectField>
      {adding === "action" && (
        <Dialog title="Allow an App’s action" onClose={close}>
          <Picker
            label="Search actions"
            options={actions.filter(({ grant }) => !grants.includes(grant))}
            onPick={(name) => add(actions.find((action) => action.name === name)?.grant)}
          />
        </Dialog>
      )}
      {adding === "host" && (
        <Dialog title="Allow a site" onClose={close}>
          {/* React would pass the event on to the editor's own form, through the portal. */}
          <div onSubmit={(event) => event.stopPropagation()}>
            <Form
              onSubmit={(field) =>
                add(
                  `host ${field("host")
                    .trim()
                    .replace(/^https:\/\/|\/.*/g, "")}`,
                )
              }
            >
              <Field
                label="Host"
                name="host"
                placeholder="api.example.com"
                pattern="(?!http:)\S+"
                hint="HTTPS, unless you add a port, such as :80."
                required
              />
              <SubmitOrCancel action="Allow" onClose={close} />
            </Form>
          </div>
        </Dialog>
      )}
    </>
  );
}
