import { useMutation, useQuery } from "@tanstack/react-query";
import { Ban, Box, CircleCheck, Folder, FolderX, Gauge, Play, Square } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { MemberSandbox } from "@/mysandbox/MemberSandbox";
import { counted, formatMoment, formatSize } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Confirm, Dialog } from "@/ui/Dialog";
import { List, ListRow } from "@/ui/List";
import { MenuItem } from "@/ui/Menu";
import { Badge, Empty, Loaded, Problem } from "@/ui/States";
import { Filter } from "./Filter";
import { RowMenu } from "./RowMenu";
import { SearchedList } from "./SearchedList";
import { Section } from "./Section";

type Sandbox = Schemas["ListedSandbox"];
type Act = "start" | "stop" | "bound" | "disabled";

const STATUSES = { running: "Running", stopped: "Stopped", unbound: "Not bound", disabled: "Disabled" };
const AVAILABILITY = { available: "Available", deleted: "Its folder was deleted", unknown: "Status unknown" };

const ofMember = ({ user_id }: Sandbox) => ({ params: { path: { user_id } } });

export function Sandboxes() {
  const [status, setStatus] = useState<Sandbox["status"]>();
  return (
    <Section title="Sandboxes" lead="Each member’s My Sandbox: whether it may run, and what it may use.">
      <SearchedList
        label="Search members"
        queryKey={["users", "sandbox-search", status]}
        load={(query) =>
          answer(api.GET("/api/admin/sandboxes/search", { params: { query: { ...query, status } } }))
        }
        row={(sandbox) => <Row key={sandbox.user_id} sandbox={sandbox} />}
        empty={<Empty icon={Box} title="No sandbox is in that state" />}
        pollMs={10_000}
        filter={
          <Filter
            label="State"
            value={status ?? ""}
            onChange={({ target }) => setStatus((target.value || undefined) as typeof status)}
          >
            {Object.entries({ "": "Any state", ...STATUSES }).map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </Filter>
        }
      />
    </Section>
  );
}

function Row({ sandbox }: { sandbox: Sandbox }) {
  const { user_id, email, status, awake, last_access } = sandbox;
  const [open, setOpen] = useState<"stop" | "disabled" | "budget" | "directories">();
  const close = () => setOpen(undefined);
  const act = useMutation({
    mutationFn: (what: Act): Promise<unknown> =>
      what === "start" || what === "stop"
        ? answer(api.POST(`/api/admin/users/{user_id}/sandbox/${what}`, ofMember(sandbox)))
        : answer(
            api.PATCH("/api/admin/users/{user_id}/sandbox", {
              ...ofMember(sandbox),
              body: { binding: what },
            }),
          ),
    onSettled: () => Promise.all([refresh("users"), refresh("my-sandbox")]).then(close),
  });
  const facts = [
    `${formatSize(sandbox.memory ?? sandbox.default_memory)} and ${counted(sandbox.cores ?? sandbox.default_cores, "core")}`,
    awake > 0 && `${counted(awake, "workspace")} awake`,
    last_access ? `last used ${formatMoment(last_access)}` : "never used",
  ];
  return (
    <ListRow icon={Box} title={email} detail={facts.filter(Boolean).join(" · ")}>
      <Badge>{STATUSES[status]}</Badge>
      <RowMenu of={`the sandbox of ${email}`}>
        {status === "stopped" && (
          <MenuItem onSelect={() => act.mutate("start")}>
            <Play /> Start
          </MenuItem>
        )}
        {status === "running" && (
          <MenuItem onSelect={() => setOpen("stop")}>
            <Square /> Stop
          </MenuItem>
        )}
        <MenuItem onSelect={() => setOpen("budget")}>
          <Gauge /> State and budget
        </MenuItem>
        <MenuItem onSelect={() => setOpen("directories")}>
          <Folder /> Working directories ({sandbox.directories})
        </MenuItem>
        {sandbox.binding === "bound" ? (
          <MenuItem danger onSelect={() => setOpen("disabled")}>
            <Ban /> Disable
          </MenuItem>
        ) : (
          <MenuItem onSelect={() => act.mutate("bound")}>
            <CircleCheck /> {status === "unbound" ? "Bind" : "Enable"}
          </MenuItem>
        )}
      </RowMenu>
      {(open === "stop" || open === "disabled") && (
        <Confirm
          title={`${open === "stop" ? "Stop" : "Disable"} the sandbox of ${email}?`}
          action={open === "stop" ? "Stop" : "Disable"}
          busy={act.isPending}
          onConfirm={() => act.mutate(open)}
          onClose={close}
        >
          Their turns, terminals and processes end. Files are kept.{" "}
          {open === "stop" ? "They can start it again." : "Only an admin can enable it again."}
        </Confirm>
      )}
      {open === "budget" && <MemberSandbox user={{ id: user_id, email }} sandbox={sandbox} onClose={close} />}
      {open === "directories" && <Directories sandbox={sandbox} onClose={close} />}
    </ListRow>
  );
}

function Directories({ sandbox, onClose }: { sandbox: Sandbox; onClose: () => void }) {
  const directories = useQuery({
    queryKey: ["directories", "of", sandbox.user_id],
    queryFn: () => answer(api.GET("/api/admin/users/{user_id}/directories", ofMember(sandbox))),
  });
  const restore = useMutation({
    mutationFn: (directory_id: string) =>
      answer(
        api.POST("/api/admin/directories/{directory_id}/restore", { params: { path: { directory_id } } }),
      ),
    meta: { inline: true },
    onSuccess: () => refresh("directories").then(() => toast.success("The directory is restored.")),
  });
  return (
    <Dialog title={`Working directories of ${sandbox.email}`} onClose={onClose}>
      <div className="flex flex-col gap-3">
        <p className="text-muted">A deleted folder comes back as it was at its last checkpoint.</p>
        <Loaded query={directories}>
          {(all) =>
            all.length ? (
              <List>
                {all.map(({ id, name, availability }) => (
                  <ListRow
                    key={id}
                    icon={availability === "deleted" ? FolderX : Folder}
                    title={name}
                    detail={AVAILABILITY[availability]}
                  >
                    {availability === "deleted" && (
                      <Button
                        aria-label={`Restore ${name}`}
                        busy={restore.isPending && restore.variables === id}
                        onClick={() => restore.mutate(id)}
                      >
                        Restore
                      </Button>
                    )}
                  </ListRow>
                ))}
              </List>
            ) : (
              <Empty icon={Folder} title="They have no working directories" />
            )
          }
        </Loaded>
        <Problem error={restore.error} />
      </div>
    </Dialog>
  );
}
