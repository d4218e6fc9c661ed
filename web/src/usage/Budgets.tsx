import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Section } from "@/settings/Section";
import { Button } from "@/ui/Button";
import { useSettled } from "@/ui/browser";
import { Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Field, Form, SearchField } from "@/ui/Form";
import { List } from "@/ui/List";
import { Loaded, Notice, Problem } from "@/ui/States";
import { Steps, useSteps } from "@/ui/Steps";
import { type Budget, describeBudget, Meters } from "./Meters";

export function Budgets() {
  const shared = useQuery({
    queryKey: ["budgets", "shared"],
    queryFn: () => answer(api.GET("/api/admin/budgets")),
  });
  return (
    <>
      <Section
        title="Monthly budgets"
        lead="When one is used up, turns stop after their current step, with their work kept. Notices go out at 80% and 100%. Months are by UTC."
      >
        <Loaded query={shared}>
          {({ organization, default: usual }) => (
            <>
              <List>
                <Row
                  name="Organization"
                  detail={`${describeBudget(organization.budget)}, for all users together`}
                  budget={organization.budget}
                  use={organization}
                  save={(body) => answer(api.PUT("/api/admin/budgets/organization", { body }))}
                />
                <Row
                  name="Default"
                  detail={`${describeBudget(usual)}, for each user who has none of their own`}
                  budget={usual}
                  save={(body) => answer(api.PUT("/api/admin/budgets/default", { body }))}
                />
              </List>
              {organization.used.unpriced_requests > 0 &&
                [organization.budget, usual].some(({ dollars, tokens }) => dollars && !tokens) && (
                  <Notice>
                    A model with no known price was used this month, and a budget in dollars cannot count
                    that. Give it a price under Models, or set a budget in tokens too.
                  </Notice>
                )}
            </>
          )}
        </Loaded>
      </Section>
      <Users />
    </>
  );
}

function Users() {
  const [typed, setTyped] = useState("");
  const search = useSettled(typed.trim(), 200);
  const steps = useSteps(25, search);
  const query = { search, ...steps.query };
  const users = useQuery({
    queryKey: ["budgets", "users", query],
    queryFn: () => answer(api.GET("/api/admin/budgets/users", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  return (
    <Section title="Users" lead="Those who have spent most this month come first.">
      <SearchField label="Find a user" maxLength={200} className="max-w-xs" onSearch={setTyped} />
      <Loaded query={users}>
        {(found) =>
          found.length ? (
            <List>
              {found.slice(0, steps.size).map((user) => {
                const [path, params] = [
                  "/api/admin/budgets/users/{user_id}",
                  { path: { user_id: user.user_id } },
                ] as const;
                return (
                  <Row
                    key={user.user_id}
                    name={user.email}
                    detail={`${describeBudget(user.budget)}, ${user.own ? "their own" : "by default"}`}
                    budget={user.budget}
                    use={user}
                    save={(body) => answer(api.PUT(path, { params, body }))}
                    reset={user.own ? () => answer(api.DELETE(path, { params })) : undefined}
                  />
                );
              })}
            </List>
          ) : (
            <p className="text-muted">Nobody has that name.</p>
          )
        }
      </Loaded>
      <Steps label="Pages of users" steps={steps} found={users.data?.length} />
    </Section>
  );
}

type Editable = {
  name: string;
  budget: Budget;
  save: (budget: Budget) => Promise<unknown>;
  reset?: () => Promise<unknown>;
};

function Row({ detail, use, ...editable }: Editable & { detail: string; use?: Schemas["BudgetUse"] }) {
  const [editing, setEditing] = useState(false);
  const { name } = editable;
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-3.5 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <p className="text-xs text-faint">{detail}</p>
      </div>
      {use && <Meters whose={`${name}’s`} use={use} className="w-full max-sm:order-last sm:w-64" />}
      <Button look="quiet" aria-label={`Edit the budget: ${name}`} onClick={() => setEditing(true)}>
        Edit
      </Button>
      {editing && <Edit {...editable} onClose={() => setEditing(false)} />}
    </li>
  );
}

function Edit({ name, budget, save, reset, onClose }: Editable & { onClose: () => void }) {
  const change = useMutation({
    mutationFn: (act: () => Promise<unknown>) => act(),
    meta: { inline: true },
    onSuccess: () => refresh("budgets").then(onClose),
  });
  const amount = (text: string) => (text ? Number(text) : null);
  return (
    <Dialog title={`Monthly budget: ${name}`} onClose={onClose}>
      <Form
        onSubmit={(field) =>
          change.mutate(() => save({ dollars: amount(field("dollars")), tokens: amount(field("tokens")) }))
        }
      >
        <Field
          label="US dollars"
          name="dollars"
          type="number"
          min={0.01}
          step="any"
          placeholder="No limit"
          hint="Counts only models whose price is known."
          defaultValue={budget.dollars ?? ""}
        />
        <Field
          label="Tokens"
          name="tokens"
          type="number"
          min={1}
          placeholder="No limit"
          hint="Read and written, cached ones included. With both limits, the first one reached stops turns."
          defaultValue={budget.tokens ?? ""}
        />
        {reset && (
          <Button className="self-start" onClick={() => change.mutate(reset)}>
            Use the default
          </Button>
        )}
        <Problem error={change.error} />
        <SubmitOrCancel action="Save" busy={change.isPending} onClose={onClose} />
      </Form>
    </Dialog>
  );
}
