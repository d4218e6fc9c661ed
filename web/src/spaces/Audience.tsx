import { Eye, Lock, Users } from "lucide-react";
import { Link } from "wouter";
import { PERSONAL, type Space } from "./queries";

const LINK = "underline decoration-edge underline-offset-2 hover:text-ink";

/** Beneath a composer: who will see the result, and whose access the turn has. */
export function Audience({ space }: { space: Space | undefined }) {
  if (!space) return null;
  const Icon = space.id === PERSONAL ? Lock : Users;
  return (
    <p className="flex gap-1.5 px-3 pt-1.5 text-xs text-faint">
      <Icon className="mt-0.5 size-3" />
      {space.id === PERSONAL ? (
        "Only you can see this session."
      ) : (
        <span className="min-w-0 wrap-anywhere">
          <Link href={`/spaces/${space.id}`} className={LINK}>
            {space.members > 1 ? `All ${space.members} members` : "Anybody who becomes a member"} of{" "}
            {space.name}
          </Link>{" "}
          can see the result, and what Quor reads with your Apps, knowledge and Library.
        </span>
      )}
    </p>
  );
}

/** In place of a composer. */
export function ViewOnly({ space }: { space: Space }) {
  return (
    <p className="flex gap-2 rounded-xl border bg-sunken px-3.5 py-3 text-muted">
      <Eye className="mt-0.5 text-faint" />
      <span className="min-w-0 wrap-anywhere">
        You are a viewer in{" "}
        <Link href={`/spaces/${space.id}`} className={LINK}>
          {space.name}
        </Link>
        : you can read its sessions and download their files. To take part, ask an owner to make you an
        editor.
      </span>
    </p>
  );
}
