import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Section } from "@/settings/Section";
import { Button } from "@/ui/Button";
import { useSettled } from "@/ui/browser";
import { SearchField, SelectField } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { Steps, useSteps } from "@/ui/Steps";
import { formatDay, monthsAgo } from "./figures";
import { describeBudget, hasLimit, Meters } from "./Meters";
import { Overview } from "./Overview";
import { Table } from "./Table";

type Period = { first: string; last: string };
type Spender = Schemas["UserUsage"];

const MONTHS_LISTED = 13;
const thisMonth = () => ({ first: monthsAgo(0), last: monthsAgo(0) });

export function MyUsage() {
  const [period, setPeriod] = useState(thisMonth);
  const report = useQuery({
    queryKey: ["usage", "mine", period],
    queryFn: () => answer(api.GET("/api/usage", { params: { query: period } })),
    placeholderData: keepPreviousData,
  });
  const { data: use } = useQuery({
    queryKey: ["budgets", "mine"],
    queryFn: () => answer(api.GET("/api/usage/budget")),
  });
  return (
    <>
      {use && hasLimit(use.budget) && (
        <Section
          title="Your budget"
          lead={`${describeBudget(use.budget)}. It resets on ${formatDay(use.resets_on)}, and an admin can raise it.`}
        >
          <Meters whose="Your" use={use} className="max-w-sm" />
        </Section>
      )}
      <Section
        title="Your usage"
        lead="What the turns that you sent have used. Days and months are by UTC."
        action={<Export path="/api/usage/export" query={period} />}
      >
        <Filters period={period} onPeriod={setPeriod} />
        <Loaded query={report}>{(found) => <Overview report={found} />}</Loaded>
      </Section>
    </>
  );
}

export function AllUsage() {
  const [period, setPeriod] = useState(thisMonth);
  const [user, setUser] = useState<Spender>();
  const query = { ...period, ...(user && { user_id: user.user_id }) };
  const report = useQuery({
    queryKey: ["usage", "all", query],
    queryFn: () => answer(api.GET("/api/admin/usage", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  return (
    <Section
      title="Usage"
      lead="Each turn is charged to whoever sent it. Days and months are by UTC."
      action={<Export path="/api/admin/usage/export" query={query} />}
    >
      <Filters period={period} onPeriod={setPeriod}>
        {user && (
          <Button
            autoFocus
            className="h-9! max-w-full"
            aria-label={`Only ${user.email}. Show everyone`}
            onClick={() => setUser(undefined)}
          >
            <span className="truncate">Only {user.email}</span> <X />
          </Button>
        )}
      </Filters>
      <Loaded query={report}>{(found) => <Overview report={found} />}</Loaded>
      {!user && !!report.data?.total.requests && <Spenders period={period} onUser={setUser} />}
    </Section>
  );
}

function Spenders({ period, onUser }: { period: Period; onUser: (user: Spender) => void }) {
  const [typed, setTyped] = useState("");
  const wanted = { ...period, search: useSettled(typed.trim(), 200) };
  const steps = useSteps(25, JSON.stringify(wanted));
  const query = { ...wanted, ...steps.query };
  const users = useQuery({
    queryKey: ["usage", "users", query],
    queryFn: () => answer(api.GET("/api/admin/usage/users", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  const name = (user: Spender) => (
    <button
      type="button"
      title="Show only this user"
      className="text-left underline decoration-edge underline-offset-2"
      onClick={() => onUser(user)}
    >
      {user.email}
    </button>
  );
  return (
    <>
      <SearchField label="Find a user" maxLength={200} className="mt-2 max-w-xs" onSearch={setTyped} />
      <Loaded query={users}>
        {(found) =>
          found.length ? (
            <Table of="User" rows={found.slice(0, steps.size)} name={name} />
          ) : (
            <p className="text-muted">Nobody by that name used a model in this period.</p>
          )
        }
      </Loaded>
      <Steps label="Pages of users" steps={steps} found={users.data?.length} />
    </>
  );
}

type FiltersProps = { period: Period; onPeriod: (period: Period) => void; children?: ReactNode };

function Filters({ period, onPeriod, children }: FiltersProps) {
  const months = Array.from({ length: MONTHS_LISTED }, (_, back) => monthsAgo(back));
  return (
    <div className="flex flex-wrap items-end gap-3">
      <SelectField
        label="Period"
        value={`${period.first} ${period.last}`}
        onChange={({ target }) => {
          const [first = "", last = ""] = target.value.split(" ");
          onPeriod({ first, last });
        }}
      >
        {[3, 12].map((count) => (
          <option key={count} value={`${months[count - 1]} ${months[0]}`}>
            Last {count} months
          </option>
        ))}
        {months.map((month) => (
          <option key={month} value={`${month} ${month}`}>
            {formatDay(month, { month: "long", year: "numeric" })}
          </option>
        ))}
      </SelectField>
      {children}
    </div>
  );
}

function Export({ path, query }: { path: string; query: Record<string, string> }) {
  return (
    <Button asChild>
      <a href={`${path}?${new URLSearchParams(query)}`} download>
        <Download /> Export CSV
      </a>
    </Button>
  );
}
