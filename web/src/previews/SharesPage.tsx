import { AppWindow, Ellipsis, Link2Off } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useUser } from "@/entry/account";
import { PageHeader } from "@/shell/Page";
import { formatMoment } from "@/text/quantities";
import { CopyButton, IconButton } from "@/ui/Button";
import { List } from "@/ui/List";
import { Menu, MenuChoice, MenuChoices, MenuItem, MenuSeparator } from "@/ui/Menu";
import { Badge, Empty, Loaded } from "@/ui/States";
import { StopSharing } from "./StopSharing";
import { linkTo, SCOPES, type Scope, type Share, useChangeScope, useShares } from "./shares";

export function SharesPage() {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title="Shared apps" />
      <Loaded query={useShares()}>
        {(shares) =>
          shares.length ? (
            <div className="overflow-y-auto">
              <div className="column flex flex-col gap-4 py-4 sm:py-10">
                <p className="text-muted">
                  Apps that you have published, and those that others share with the organization.
                </p>
                <List>
                  {shares.map((share) => (
                    <ShareRow key={share.id} share={share} />
                  ))}
                </List>
              </div>
            </div>
          ) : (
            <Empty icon={AppWindow} title="No shared apps yet">
              Ask for a web app in a session, then press Share in its preview.
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}

function ShareRow({ share }: { share: Share }) {
  const user = useUser();
  const [stopping, setStopping] = useState(false);
  const change = useChangeScope();
  const { id, title, scope } = share;
  const own = share.owner_id === user.id;
  return (
    <li className="flex items-center gap-1 pr-2.5">
      <Link
        href={`/shared/${id}`}
        className="group flex min-w-0 flex-1 items-center gap-3 rounded-lg px-3.5 py-2.5"
      >
        <AppWindow className="text-faint" />
        <span className="min-w-0 flex-1">
          <span className="block truncate font-medium group-hover:underline">{title}</span>
          <span className="block truncate text-xs text-faint">
            {own ? "You" : share.author} · {formatMoment(share.published_at)}
          </span>
        </span>
      </Link>
      {share.paused && <Badge>Paused</Badge>}
      <Badge>{SCOPES[scope].name}</Badge>
      <CopyButton text={linkTo(share)} label={`Copy the link to ${title}`} />
      {(own || user.role === "admin") && (
        <Menu
          align="end"
          trigger={
            <IconButton label={`Sharing of ${title}`}>
              <Ellipsis />
            </IconButton>
          }
        >
          <MenuChoices value={scope} onValueChange={(scope) => change.mutate({ id, scope: scope as Scope })}>
            {Object.entries(SCOPES).map(([value, { name, icon: Icon }]) => (
              <MenuChoice key={value} value={value}>
                <Icon /> {name}
              </MenuChoice>
            ))}
          </MenuChoices>
          <MenuSeparator />
          <MenuItem danger onSelect={() => setStopping(true)}>
            <Link2Off /> Stop sharing
          </MenuItem>
        </Menu>
      )}
      {stopping && <StopSharing share={share} onClose={() => setStopping(false)} />}
    </li>
  );
}
