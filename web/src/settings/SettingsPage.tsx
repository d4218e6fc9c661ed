import clsx from "clsx";
import { Suspense } from "react";
import { Link, Redirect, useLocation, useParams } from "wouter";
import { useUser } from "@/entry/account";
import { PageHeader } from "@/shell/Page";
import { Boundary } from "@/ui/Boundary";
import { SelectField } from "@/ui/Form";
import { Loading } from "@/ui/States";
import { GROUPS, WITHOUT_SANDBOX } from "./sections";

export default function SettingsPage({ section }: { section?: string }) {
  const { role, sandbox_on } = useUser();
  const { item } = useParams();
  const groups = GROUPS.filter(({ admin }) => !admin || role === "admin").map((group) => ({
    ...group,
    sections: group.sections.filter(({ id }) => group.admin || sandbox_on || WITHOUT_SANDBOX.includes(id)),
  }));
  const current = groups.flatMap(({ sections }) => sections).find(({ id }) => id === section);
  if (!current) return <Redirect to="/settings/account" replace />;
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title="Settings" />
      <div key={item} className="scroll-pb-24 overflow-y-auto">
        <div className="mx-auto flex max-w-5xl gap-x-12 gap-y-6 p-4 max-lg:flex-col sm:p-10">
          <Sections groups={groups} current={current.id} />
          <div className="flex min-w-0 flex-1 flex-col gap-10">
            <Boundary key={current.id}>
              <Suspense fallback={<Loading />}>
                <current.Body />
              </Suspense>
            </Boundary>
          </div>
        </div>
      </div>
    </div>
  );
}

/** A column of links, or on a narrow screen one list to choose from. */
function Sections({ groups, current }: { groups: typeof GROUPS; current: string }) {
  const [, go] = useLocation();
  return (
    <nav aria-label="Settings" className="shrink-0 lg:w-40">
      <div className="lg:hidden">
        <SelectField
          label="Section"
          value={current}
          onChange={({ target }) => go(`/settings/${target.value}`)}
        >
          {groups.map(({ title, sections }) => (
            <optgroup key={title} label={title}>
              {sections.map(({ id, title }) => (
                <option key={id} value={id}>
                  {title}
                </option>
              ))}
            </optgroup>
          ))}
        </SelectField>
      </div>
      <div className="flex flex-col gap-4 max-lg:hidden">
        {groups.map(({ title, sections }) => (
          <div key={title} className="flex flex-col gap-px">
            {groups.length > 1 && (
              <p className="px-2.5 pb-1 text-[0.6875rem] font-semibold tracking-wider uppercase">{title}</p>
            )}
            {sections.map(({ id, title }) => (
              <Link
                key={id}
                href={`/settings/${id}`}
                aria-current={id === current ? "page" : undefined}
                className={clsx(
                  "rounded-md px-2.5 py-1 whitespace-nowrap hover:bg-hover",
                  id === current ? "bg-hover font-medium" : "text-muted",
                )}
              >
                {title}
              </Link>
            ))}
          </div>
        ))}
      </div>
    </nav>
  );
}
