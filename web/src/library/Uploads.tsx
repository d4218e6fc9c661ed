import { X } from "lucide-react";
import { Link } from "wouter";
import { counted } from "@/text/quantities";
import { Button, IconButton } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { List } from "@/ui/List";
import { Notice, Spinner } from "@/ui/States";
import { type Transfer, useSuspects, useTransfers } from "./transfers";
import type { Entry } from "./tree";

export function Transfers() {
  const transfers = useTransfers();
  if (!transfers.length) return null;
  return (
    <List>
      {transfers.map(({ id, ...transfer }) => (
        <TransferRow key={id} {...transfer} />
      ))}
    </List>
  );
}

export function TransferRow({ name, progress, cancel }: Omit<Transfer, "id">) {
  const percent = Math.floor(progress * 100);
  return (
    <li className="flex h-11 items-center gap-3 pr-2 pl-3.5">
      <Spinner className="text-faint" />
      <span className="flex-1 truncate font-medium">{name}</span>
      <span
        role="progressbar"
        aria-label={`Uploading ${name}`}
        aria-valuenow={percent}
        className="h-1 w-1/4 overflow-hidden rounded-full bg-selected"
      >
        <span style={{ width: `${percent}%` }} className="block h-full bg-fill transition-[width]" />
      </span>
      <span className="w-10 text-right text-xs text-faint tabular-nums">
        {percent < 100 ? `${percent}%` : "Saving"}
      </span>
      <IconButton label={`Cancel ${name}`} disabled={percent === 100} onClick={() => cancel.abort()}>
        <X />
      </IconButton>
    </li>
  );
}

export function AppsLink() {
  return (
    <Link href="/apps" className="relative font-medium whitespace-nowrap underline underline-offset-2">
      Go to Apps
    </Link>
  );
}

export function SecretNotice({ entries }: { entries: Entry[] }) {
  const paths = useSuspects();
  const [first, ...others] = entries.filter(({ path, warning }) => warning && paths.includes(path));
  if (!first) return null;
  return (
    <Notice
      action={
        <IconButton label="Dismiss the warning" onClick={() => useSuspects.setState([], true)}>
          <X />
        </IconButton>
      }
    >
      <span className="font-medium">{first.path}:</span> {first.warning}{" "}
      {others.length > 0 && `The same goes for ${counted(others.length, "other file")}. `}
      <AppsLink />
    </Notice>
  );
}

type ClashProps = { names: string[]; onChoose: (replace: boolean) => void; onClose: () => void };

export function ClashDialog({ names, onChoose, onClose }: ClashProps) {
  const title = names.length === 1 ? "This name is taken" : `${names.length} names are taken`;
  return (
    <Dialog title={title} onClose={onClose}>
      <ul className="mb-2 font-medium wrap-anywhere">
        {names.slice(0, 5).map((name) => (
          <li key={name}>{name}</li>
        ))}
        {names.length > 5 && <li className="font-normal text-muted">and {names.length - 5} more</li>}
      </ul>
      <p className="mb-4 text-muted">
        A file that you replace is gone for good. If you keep both, the new one gets a number.
      </p>
      <Actions>
        <Button look="quiet" onClick={onClose}>
          Cancel
        </Button>
        <Button onClick={() => onChoose(true)}>Replace</Button>
        <Button look="primary" autoFocus onClick={() => onChoose(false)}>
          Keep both
        </Button>
      </Actions>
    </Dialog>
  );
}
