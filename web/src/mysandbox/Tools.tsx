import { useMutation, useQuery } from "@tanstack/react-query";
import { RefreshCw, X } from "lucide-react";
import { useState } from "react";
import { cache } from "@/api/cache";
import { answer, api } from "@/api/client";
import { Button, IconButton } from "@/ui/Button";
import { Overlay } from "@/ui/Dialog";
import { SearchField } from "@/ui/Form";
import { List } from "@/ui/List";
import { Loading, Problem } from "@/ui/States";

const KEY = ["sandbox-tools"];
const read = (reload: boolean) => answer(api.GET("/api/my-sandbox/tools", { params: { query: { reload } } }));

export function Tools({ onClose }: { onClose: () => void }) {
  const query = useQuery({ queryKey: KEY, queryFn: () => read(false) });
  const reload = useMutation({
    mutationFn: () => read(true),
    meta: { inline: true },
    onSuccess: (tools) => cache.setQueryData(KEY, tools),
  });
  const [search, setSearch] = useState("");
  const found = query.data?.filter(({ name, description, commands }) =>
    [name, description, ...commands].join(" ").toLowerCase().includes(search.trim().toLowerCase()),
  );
  return (
    <Overlay place="right" title="Tools" onClose={onClose}>
      <div className="flex flex-col gap-3 p-5">
        <div className="flex items-start gap-2">
          <div className="flex-1">
            <p aria-hidden className="text-base font-semibold">
              Tools
            </p>
            <p className="text-muted">
              What every new sandbox has. Nothing is installed or changed from here.
            </p>
          </div>
          <IconButton label="Close" onClick={onClose}>
            <X />
          </IconButton>
        </div>
        <div className="flex gap-2">
          <SearchField label="Search tools" className="flex-1" onSearch={setSearch} />
          <Button busy={reload.isPending} onClick={() => reload.mutate()}>
            {!reload.isPending && <RefreshCw className="size-3.5" />} Reload
          </Button>
        </div>
        <Problem error={reload.error ?? query.error} />
      </div>
      <section aria-label="Available tools" tabIndex={0} className="flex-1 overflow-y-auto px-5 pb-5">
        {query.isPending && <Loading />}
        {found?.length === 0 && <p className="p-6 text-center text-muted">No tool matches.</p>}
        {!!found?.length && (
          <List>
            {found.map(({ name, version, description, commands }) => (
              <li key={name} className="flex flex-wrap items-center gap-x-4 gap-y-1.5 px-3.5 py-2.5">
                <div className="min-w-0 flex-1 basis-64">
                  <p>
                    <span className="font-medium">{name}</span>{" "}
                    <span className="text-xs text-faint tabular-nums">{version || "version unknown"}</span>
                  </p>
                  <p className="text-xs wrap-anywhere text-muted">{description}</p>
                </div>
                <p className="flex flex-wrap gap-1">
                  {commands.map((command) => (
                    <code key={command} className="rounded bg-hover px-1.5 py-0.5 text-xs">
                      {command}
                    </code>
                  ))}
                </p>
              </li>
            ))}
          </List>
        )}
      </section>
    </Overlay>
  );
}
