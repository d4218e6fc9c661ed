import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import TextArea from "react-textarea-autosize";
import { appsQuery } from "@/apps/queries";
import { describeStatus } from "@/apps/Status";
import { NoModel } from "@/models/NoModel";
import { modelName, providerName, useModels } from "@/models/queries";
import { skillsQuery } from "@/skills/queries";
import { Button } from "@/ui/Button";
import { SelectField } from "@/ui/Form";
import { Loading, Notice } from "@/ui/States";
import type { Settings } from "./queries";

type Props = { settings: Settings; mayInherit?: boolean; onChange: (change: Partial<Settings>) => void };

export function SettingsFields(props: Props) {
  const { settings, onChange } = props;
  const skills = useQuery({
    ...skillsQuery,
    select: (all) =>
      all
        .filter(({ active }) => active)
        .map(({ name, description }) => ({ id: name, name, note: description })),
  });
  const servers = useQuery({
    ...appsQuery,
    select: (all) =>
      all
        .filter(({ kind }) => kind === "mcp")
        .map((app) => ({ id: app.id, name: app.title, note: describeStatus(app) })),
  });
  return (
    <>
      <Model {...props} />
      <Ticks
        title="Skills"
        none="You have no Skills."
        query={skills}
        ticked={settings.skills}
        onChange={(skills) => onChange({ skills })}
      />
      <Ticks
        title="MCP servers"
        none="There are none yet. An admin adds them in Settings."
        query={servers}
        ticked={settings.mcp_servers}
        onChange={(mcp_servers) => onChange({ mcp_servers })}
      />
      <Script {...props} />
    </>
  );
}

function Model({ settings: { model }, mayInherit, onChange }: Props) {
  const query = useModels();
  const models = query.data;
  if (!models) return <Pending what="models" query={query} />;
  if (!models.length) return <NoModel />;
  const gone = !!model && !models.some(({ id }) => id === model);
  return (
    <div className="flex flex-col gap-1.5">
      <SelectField
        label="Model"
        value={model ?? ""}
        onChange={({ target }) => onChange({ model: target.value || null })}
      >
        {gone && (
          <option value={model} disabled>
            Unavailable model
          </option>
        )}
        {mayInherit && <option value="">Default model (inherited)</option>}
        {models.map((each) => (
          <option key={each.id} value={each.id}>
            {modelName(each)} · {providerName(each.provider)}
          </option>
        ))}
      </SelectField>
      {gone ? (
        <Notice>This directory’s model is no longer on offer. Pick another, and save.</Notice>
      ) : (
        <p className="text-xs text-faint">
          {model
            ? "It stays this one when the default changes."
            : "It follows the default that an admin sets."}
        </p>
      )}
    </div>
  );
}

type Option = { id: string; name: string; note: string };
type TicksProps = {
  title: string;
  none: string;
  /** Said of one that is ticked, and not on offer. */
  gone?: string;
  query: UseQueryResult<Option[]>;
  /** Null is all, with those that come later. */
  ticked: string[] | null;
  onChange: (ticked: string[] | null) => void;
};

export function Ticks({
  title,
  none,
  gone: note = "No longer available",
  query,
  ticked,
  onChange,
}: TicksProps) {
  const heading = useId();
  if (!query.data) return <Pending what={title} query={query} />;
  const offered = query.data.map(({ id }) => id);
  const chosen = ticked ?? offered;
  const gone = chosen.filter((id) => !offered.includes(id));
  const options = [...gone.map((id) => ({ id, name: id, note })), ...query.data];
  return (
    <fieldset aria-labelledby={heading} className="flex min-w-0 flex-col gap-1.5">
      <div className="flex items-center justify-between gap-3">
        <p id={heading} className="font-medium">
          {title}
        </p>
        {options.length > 0 && (
          <label className="flex cursor-pointer items-center gap-2 text-xs text-muted">
            <input
              type="checkbox"
              checked={!ticked}
              onChange={({ target }) => onChange(target.checked ? null : [])}
              className="size-3.5 accent-fill"
            />
            All, and any added later
          </label>
        )}
      </div>
      {options.length ? (
        <div className="max-h-41 overflow-y-auto rounded-md border border-edge bg-surface p-1">
          {options.map(({ id, name, note }) => (
            <label
              key={id}
              className="flex h-7 cursor-pointer items-center gap-2 rounded px-1.5 hover:bg-hover"
            >
              <input
                type="checkbox"
                aria-label={name}
                checked={chosen.includes(id)}
                onChange={({ target }) =>
                  onChange(target.checked ? [...chosen, id] : chosen.filter((each) => each !== id))
                }
                className="size-3.5 shrink-0 accent-fill"
              />
              <span className="truncate">{name}</span>
              <span title={note} className="min-w-0 flex-1 truncate text-xs text-faint">
                {note}
              </span>
            </label>
          ))}
        </div>
      ) : (
        <p className="text-xs text-faint">{none}</p>
      )}
    </fieldset>
  );
}

function Script({ settings, onChange }: Props) {
  const id = useId();
  return (
    <div className="flex flex-col gap-1.5">
      <label htmlFor={id} className="font-medium">
        Set-up script <span className="font-normal text-faint">(optional)</span>
      </label>
      <TextArea
        id={id}
        aria-describedby={`${id}-hint`}
        placeholder="pip install -r requirements.txt"
        minRows={2}
        maxRows={10}
        maxLength={50_000}
        spellCheck={false}
        autoCapitalize="off"
        value={settings.setup_script}
        onChange={({ target }) => onChange({ setup_script: target.value })}
        className="resize-none rounded-md border border-edge bg-surface px-2.5 py-1.5 font-mono text-xs/5 shadow-card"
      />
      <p id={`${id}-hint`} className="text-xs text-faint">
        Run with bash before the first turn, and again after you change it.
      </p>
    </div>
  );
}

function Pending({ what, query }: { what: string; query: UseQueryResult }) {
  if (!query.error) return <Loading />;
  return (
    <Notice action={<Button onClick={() => query.refetch()}>Try again</Button>}>
      The {what} could not be loaded. {query.error.message}
    </Notice>
  );
}
