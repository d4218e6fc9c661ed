import { useMutation } from "@tanstack/react-query";
import {
  Ellipsis,
  Forward,
  KeyRound,
  Link2,
  Shield,
  Trash2,
  Unlink,
  UserRound,
  UserRoundCheck,
  UserRoundX,
} from "lucide-react";
import { answer, api } from "@/api/client";
import { useUser } from "@/entry/account";
import { formatMoment } from "@/text/quantities";
import { IconButton } from "@/ui/Button";
import { Menu, MenuChoice, MenuChoices, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { Badge } from "@/ui/States";
import { POSITIONS, positionOf } from "./positions";
import { type Member, ofUser, refreshPeople } from "./queries";

export type Errand = "link" | "password" | "deactivate" | "hand-over" | "erase";

export function MemberRow({ member, onErrand }: { member: Member; onErrand: (errand: Errand) => void }) {
  const { name, email, active, sandbox_on, groups, last_login_at } = member;
  const Icon = active ? UserRound : UserRoundX;
  const detail = [email, groups.join(", ")].filter(Boolean).join(" · ");
  return (
    <li className="flex items-center gap-3 px-3.5 py-2">
      <Icon className="text-faint" />
      <div className="flex min-w-0 flex-1 gap-x-2 gap-y-1 max-sm:flex-col sm:items-center">
        <div className="min-w-0 flex-1">
          <p className={active ? "truncate font-medium" : "truncate text-muted"}>{name}</p>
          <p className="truncate text-xs text-faint" title={detail}>
            {detail}
          </p>
        </div>
        <div className="flex flex-wrap gap-1.5 empty:hidden">
          {!active && <Badge>Deactivated</Badge>}
          {active && !sandbox_on && <Badge>Sandbox off</Badge>}
          {member.single_sign_on && <Badge>Single sign-on</Badge>}
          {member.role === "admin" && <Badge>Admin</Badge>}
        </div>
      </div>
      <span className="w-20 text-right text-xs text-faint max-sm:hidden">
        {last_login_at && (
          <>
            Logged in <br /> {formatMoment(last_login_at)}
          </>
        )}
      </span>
      <Menu
        align="end"
        trigger={
          <IconButton label={`Manage ${email}`}>
            <Ellipsis />
          </IconButton>
        }
      >
        <Choices member={member} onErrand={onErrand} />
      </Menu>
    </li>
  );
}

function Choices({ member, onErrand }: { member: Member; onErrand: (errand: Errand) => void }) {
  const self = useUser().id === member.id;
  const { mutate: change } = useMutation({
    mutationFn: (call: Parameters<typeof answer>[0]) => answer(call),
    onSuccess: refreshPeople,
  });
  const admin = member.role === "admin";
  const at = ofUser(member);
  const handOver = (
    <MenuItem onSelect={() => onErrand("hand-over")}>
      <Forward /> Hand over their work
    </MenuItem>
  );
  if (!member.active) {
    return (
      <>
        {handOver}
        <MenuItem onSelect={() => change(api.POST("/api/admin/users/{user_id}/reactivate", at))}>
          <UserRoundCheck /> Reactivate
        </MenuItem>
        <MenuSeparator />
        <MenuItem danger onSelect={() => onErrand("erase")}>
          <Trash2 /> Erase for good
        </MenuItem>
      </>
    );
  }
  const role = admin ? "member" : "admin";
  return (
    <>
      <MenuItem onSelect={() => change(api.PATCH("/api/admin/users/{user_id}", { ...at, body: { role } }))}>
        <Shield /> {admin ? "Make a member" : "Make an admin"}
      </MenuItem>
      <MenuItem onSelect={() => onErrand("link")}>
        <Link2 /> Make a password reset link
      </MenuItem>
      <MenuItem onSelect={() => onErrand("password")}>
        <KeyRound /> Set a new password
      </MenuItem>
      {member.single_sign_on && (
        <MenuItem onSelect={() => change(api.DELETE("/api/admin/users/{user_id}/identity", at))}>
          <Unlink /> Unlink single sign-on
        </MenuItem>
      )}
      <MenuSeparator />
      <MenuLabel>Sandbox for this person</MenuLabel>
      <MenuChoices
        value={positionOf(member.sandbox)}
        onValueChange={(position) =>
          change(
            api.PUT("/api/admin/users/{user_id}/switch", {
              ...at,
              body: { on: POSITIONS[position] ?? null },
            }),
          )
        }
      >
        <MenuChoice value="unset">As for their groups</MenuChoice>
        <MenuChoice value="on">On</MenuChoice>
        <MenuChoice value="off">Off</MenuChoice>
      </MenuChoices>
      {!self && (
        <>
          <MenuSeparator />
          {!member.sandbox_on && handOver}
          <MenuItem danger onSelect={() => onErrand("deactivate")}>
            <UserRoundX /> Deactivate
          </MenuItem>
        </>
      )}
    </>
  );
}
