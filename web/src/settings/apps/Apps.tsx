import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { useParams } from "wouter";
import { AppRow } from "@/apps/AppRow";
import { settingsOf } from "@/apps/queries";
import { counted } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { List } from "@/ui/List";
import { Loaded } from "@/ui/States";
import { Section } from "../Section";
import { AddApp, useAdding } from "./AddApp";
import { AppSettings } from "./AppSettings";
import { Enabled } from "./Enabled";
import { type Managed, managedQuery } from "./queries";

export function Apps() {
  const { item } = useParams();
  return item ? <AppSettings key={item} id={item} /> : <AllApps />;
}

function AllApps() {
  const apps = useQuery(managedQuery);
  const [open, setOpen] = useState(false);
  const adding = useAdding(open);
  return (
    <Section
      title="Apps"
      lead="Members can connect the Apps that you enable. Open one to set up signing in, and to decide what Quor may do there."
      action={
        <Button onClick={() => setOpen(true)} busy={adding.isPending && !open}>
          <Plus /> Add an App
        </Button>
      }
    >
      <Loaded query={apps}>
        {(all) => (
          <>
            <Group title="Added" apps={all.filter(({ kind }) => kind !== "catalogue")} />
            <Group title="Catalogue" apps={all.filter(({ kind }) => kind === "catalogue")} />
          </>
        )}
      </Loaded>
      {open && (
        <AddApp
          adding={adding}
          onClose={() => {
            setOpen(false);
            if (!adding.isPending) adding.reset();
          }}
        />
      )}
    </Section>
  );
}

function Group({ title, apps }: { title: string; apps: Managed[] }) {
  if (!apps.length) return null;
  return (
    <section aria-label={title}>
      <h3 className="mb-2 font-medium">{title}</h3>
      <List>
        {apps.map((app) => (
          <AppRow key={app.id} app={app} href={settingsOf(app)} standing={<Standing app={app} />}>
            <Enabled app={app} />
          </AppRow>
        ))}
      </List>
    </section>
  );
}

function Standing({ app }: { app: Managed }) {
  if (app.enabled && app.status !== "shared" && !app.oauth && app.token_help === null)
    return <span className="text-xs text-warn">Signing in is not set up</span>;
  return (
    <span className="text-xs text-faint">
      {app.kind === "mcp" && "MCP server · "}
      {counted(app.action_count, "action")}
    </span>
  );
}
