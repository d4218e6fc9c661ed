import clsx from "clsx";
import { PickChips } from "@/composer/PickChips";
import { useUser } from "@/entry/account";
import { FileIcon } from "@/output/FileIcon";
import { nameOf } from "@/output/paths";
import { useWorkspace } from "@/output/workspace";
import { useSeat } from "@/spaces/seat";
import { useExpanded } from "../context";
import type { UserRow } from "../view";

export function UserMessage({ row: { key, text, attachments, skills, apps, sender } }: { row: UserRow }) {
  const workspace = useWorkspace();
  const { open, toggle } = useExpanded(key);
  const { shared } = useSeat();
  const me = useUser().name; // a message that has yet to reach the log is the user's own
  const long = text.length > 1500 || text.split("\n").length > 16;
  return (
    <div className="flex flex-col items-end gap-1.5 py-3 pl-8 sm:pl-16">
      {shared && <p className="max-w-full truncate px-1 text-xs font-medium text-muted">{sender ?? me}</p>}
      <ul aria-label="Skills and Apps" className="flex max-w-full flex-wrap justify-end gap-1.5 empty:hidden">
        <PickChips skills={skills} apps={apps} />
      </ul>
      <div className="flex max-w-full flex-wrap justify-end gap-1.5 empty:hidden">
        {attachments.map((path) => (
          <button
            key={path}
            type="button"
            onClick={() => workspace.open(path)}
            className="flex h-8 max-w-64 items-center gap-1.5 rounded-lg border px-2.5 hover:bg-hover"
          >
            <FileIcon path={path} />
            <span className="truncate">{nameOf(path)}</span>
          </button>
        ))}
      </div>
      <div className="max-w-full rounded-2xl bg-hover px-3.5 py-2">
        <p className={clsx("text-base wrap-anywhere whitespace-pre-wrap", long && !open && "line-clamp-10")}>
          {text}
        </p>
        {long && (
          <button
            type="button"
            aria-expanded={open}
            onClick={toggle}
            className="py-1 font-medium text-muted hover:text-ink"
          >
            {open ? "Show less" : "Show all"}
          </button>
        )}
      </div>
    </div>
  );
}
