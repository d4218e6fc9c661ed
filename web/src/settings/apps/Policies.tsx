import clsx from "clsx";
import { useId, useState } from "react";
import { ActionList } from "@/apps/ActionList";
import type { Action, Ruling } from "@/apps/queries";
import { RULINGS } from "@/apps/rulings";
import { Button } from "@/ui/Button";
import { Form } from "@/ui/Form";
import { SaveBar } from "@/ui/SaveBar";
import { Section } from "../Section";
import { type Settings, useChange } from "./queries";

type Ruled = Pick<Action, "name" | "policy" | "default_policy">;

export function Policies({ app }: { app: Settings }) {
  const [draft, setDraft] = useState(new Map<string, Ruling>());
  const change = useChange(app.id, { inline: true });
  const otherwise: Ruled = { name: "*", policy: app.otherwise, default_policy: "ask" };
  const all = [...app.actions, otherwise];
  const current = ({ name, policy }: Ruled) => draft.get(name) ?? policy;
  const changed = all.filter((each) => current(each) !== each.policy);

  function set(actions: Ruled[], ruling?: Ruling) {
    const wanted = actions.map((each) => [each.name, ruling ?? each.default_policy] as const);
    setDraft(new Map([...draft, ...wanted]));
  }
  function discard() {
    setDraft(new Map());
    change.reset();
  }
  function save() {
    const policies = Object.fromEntries(changed.map((each) => [each.name, current(each)]));
    // What was chosen while this was on its way stays.
    change.mutate({ policies }, { onSuccess: () => setDraft((now) => (now === draft ? new Map() : now)) });
  }
  function choice(label: string, actions: Ruled[], options?: Ruling[]) {
    const [value, other] = new Set(actions.map(current));
    const onChange = (ruling: Ruling) => set(actions, ruling);
    return <Rulings label={label} value={other ? undefined : value} options={options} onChange={onChange} />;
  }

  return (
    <Section
      title="Actions"
      lead="Each is allowed, asks the member first, or is denied. The choice beside a heading sets the whole group, or what a search finds in it."
      action={
        all.some((each) => current(each) !== each.default_policy) && (
          <Button look="quiet" onClick={() => set(all)}>
            Use defaults
          </Button>
        )
      }
    >
      <Form onSubmit={save}>
        <ActionList
          actions={app.actions}
          forOne={(action) => choice(action.name, [action])}
          forGroup={(actions, title) => choice(`All under ${title}`, actions)}
        />
        {app.kind !== "mcp" && (
          <div className="flex items-center gap-3 rounded-lg border bg-sunken py-2 pr-2.5 pl-3.5">
            <div className="min-w-0 flex-1">
              <h3 className="font-semibold">Other requests</h3>
              <p className="text-xs text-faint">From a program in the sandbox, matching none of the above</p>
            </div>
            {choice("Other requests", [otherwise], ["ask", "deny"])}
          </div>
        )}
        {changed.length > 0 && (
          <SaveBar problem={change.error?.message} busy={change.isPending} onDiscard={discard} />
        )}
      </Form>
    </Section>
  );
}

type RulingsProps = { label: string; value?: Ruling; options?: Ruling[]; onChange: (ruling: Ruling) => void };

/** With no `value`, those that it stands for differ. */
function Rulings({ label, value, options = ["allow", "ask", "deny"], onChange }: RulingsProps) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className="flex shrink-0 rounded-md border bg-surface p-0.5">
      {options.map((ruling) => (
        <label
          key={ruling}
          className={clsx(
            "relative grid h-6 w-12 place-items-center rounded text-xs font-medium pointer-coarse:h-8",
            ruling === value ? RULINGS[ruling].tone : "text-faint hover:text-ink",
          )}
        >
          <input
            type="radio"
            name={name}
            checked={ruling === value}
            onChange={() => onChange(ruling)}
            className="absolute inset-0 size-full cursor-pointer appearance-none rounded border-current/30 checked:border"
          />
          {RULINGS[ruling].choice}
        </label>
      ))}
    </div>
  );
}
