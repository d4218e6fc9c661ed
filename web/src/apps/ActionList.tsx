import { type ReactNode, useState } from "react";
import { counted } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { SearchField } from "@/ui/Form";
import { matches } from "@/ui/search";
import type { Action } from "./queries";

const EFFECTS: Record<Action["effect"], { title: string; meaning: string }> = {
  read: { title: "Reads", meaning: "Change nothing" },
  write: { title: "Writes", meaning: "Create, change or send" },
  destructive: { title: "Destructive", meaning: "May be impossible to take back" },
};
const FEW = 8; // need no search
const AT_FIRST = 25;
const MORE = 200;

type Props = {
  actions: Action[];
  forOne: (action: Action) => ReactNode;
  /** It gets all of a group that the search finds, shown or not. */
  forGroup?: (actions: Action[], title: string) => ReactNode;
};

/** By effect. An App may have thousands, so each group starts with its first few. */
export function ActionList({ actions, ...controls }: Props) {
  const [search, setSearch] = useState("");
  const found = actions.filter(({ name, summary }) => matches(search, `${summary} ${name}`));
  return (
    <>
      {actions.length > FEW && (
        <SearchField
          label="Search actions"
          value={search}
          onSearch={setSearch}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()} // it may be in a form
        />
      )}
      {Object.entries(EFFECTS).map(([effect, words]) => (
        <Group
          key={effect}
          {...words}
          {...controls}
          actions={found.filter((action) => action.effect === effect)}
          total={actions.filter((action) => action.effect === effect).length}
        />
      ))}
      {!found.length && (
        <p
          role="status"
          className="rounded-lg border border-dashed border-edge p-6 text-center wrap-anywhere text-muted"
        >
          {actions.length
            ? `No action matches “${search.trim()}”.`
            : "None are known yet. An MCP server lists its tools when someone first connects to it."}
        </p>
      )}
    </>
  );
}

type GroupProps = Props & { title: string; meaning: string; total: number };

function Group({ title, meaning, total, actions, forOne, forGroup }: GroupProps) {
  const [shown, setShown] = useState(AT_FIRST);
  if (!actions.length) return null;
  const hidden = actions.length - shown;
  return (
    <section aria-label={title} className="divide-y rounded-lg border">
      <div className="flex items-center gap-3 rounded-t-lg bg-sunken py-2 pr-2.5 pl-3.5">
        <div className="min-w-0 flex-1">
          <h3 className="font-semibold">{title}</h3>
          <p className="text-xs text-faint">
            {meaning} · {actions.length < total && `${actions.length.toLocaleString("en")} of `}
            {counted(total, "action")}
          </p>
        </div>
        {forGroup?.(actions, title)}
      </div>
      <ul className="divide-y">
        {actions.slice(0, shown).map((action) => (
          <li key={action.name} className="flex items-center gap-3 py-2 pr-2.5 pl-3.5">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p>{action.summary}</p>
              <p className="font-mono text-xs text-faint">{action.name}</p>
            </div>
            {forOne(action)}
          </li>
        ))}
      </ul>
      {hidden > 0 && (
        <Button look="quiet" className="w-full rounded-t-none" onClick={() => setShown(shown + MORE)}>
          {hidden > MORE ? `Show ${MORE} more of ${hidden.toLocaleString("en")}` : `Show ${hidden} more`}
        </Button>
      )}
    </section>
  );
}
