import clsx from "clsx";
import { Link, Redirect, useParams } from "wouter";
import { useUser } from "@/entry/account";
import { PageHeader } from "@/shell/Page";
import { Account } from "./Account";
import { Audit } from "./Audit";
import { Apps } from "./apps/Apps";
import { Credentials } from "./Credentials";
import { Groups } from "./Groups";
import { Members } from "./Members";
import { Models } from "./Models";
import { Network } from "./network/Network";
import { Tokens } from "./Tokens";

const SECTIONS = [
  { id: "account", name: "Account", Body: Account },
  { id: "tokens", name: "API tokens", Body: Tokens },
  { id: "models", name: "Models", Body: Models, admin: true },
  { id: "members", name: "Members", Body: Members, admin: true },
  { id: "groups", name: "Groups", Body: Groups, admin: true },
  { id: "apps", name: "Apps", Body: Apps, admin: true },
  { id: "network", name: "Network", Body: Network, admin: true },
  { id: "credentials", name: "Credentials", Body: Credentials, admin: true },
  { id: "audit", name: "Audit log", Body: Audit, admin: true },
];

/** On a phone the links are one row, which is wider than the screen. */
const bringIntoSight = (link: HTMLElement | null) =>
  link?.scrollIntoView({ block: "nearest", inline: "center" });

export default function SettingsPage({ section }: { section?: string }) {
  const { role } = useUser();
  const { item } = useParams();
  const sections = SECTIONS.filter(({ admin }) => !admin || role === "admin");
  const current = sections.find(({ id }) => id === section);
  if (!current) return <Redirect to="/settings/account" replace />;
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title="Settings" />
      <div key={item} className="scroll-pb-24 overflow-y-auto">
        <div className="mx-auto flex max-w-4xl gap-x-12 gap-y-6 p-4 max-lg:flex-col sm:p-10">
          <nav aria-label="Settings" className="flex shrink-0 gap-0.5 overflow-x-auto lg:w-40 lg:flex-col">
            {sections.map(({ id, name }) => (
              <Link
                key={id}
                href={`/settings/${id}`}
                ref={id === section ? bringIntoSight : undefined}
                aria-current={id === section ? "page" : undefined}
                className={clsx(
                  "rounded-md px-2.5 py-1.5 whitespace-nowrap hover:bg-hover",
                  id === section ? "bg-hover font-medium" : "text-muted",
                )}
              >
                {name}
              </Link>
            ))}
          </nav>
          <div className="flex min-w-0 flex-1 flex-col gap-10">
            <current.Body />
          </div>
        </div>
      </div>
    </div>
  );
}
