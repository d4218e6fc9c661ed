import { useMutation } from "@tanstack/react-query";
import { CalendarClock, Pencil, ScrollText, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { cache, refresh } from "@/api/cache";
import { answer, api, inSession } from "@/api/client";
import type { Session } from "@/api/types";
import { setDraft } from "@/composer/drafts";
import { useUser } from "@/entry/account";
import { scheduleFrom } from "@/schedules/queries";
import { closeDrawer } from "@/shell/layout";
import { useSpaceOf } from "@/spaces/queries";
import { Confirm, Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { Menu, MenuItem } from "@/ui/Menu";
import { Problem } from "@/ui/States";
import { refreshSession, titleOf } from "./queries";

const SAVE_AS_SKILL = {
  text: "Save how we did this as a Skill, so that it can be done the same way next time.",
  skills: ["skill-writing"],
};

export function SessionMenu({ session, trigger }: { session: Session; trigger: ReactNode }) {
  const [Open, setOpen] = useState<typeof Rename>();
  const [place, navigate] = useLocation();
  const saveAsSkill = useMutation({
    mutationFn: () =>
      answer(
        api.POST("/api/sessions/{session_id}/messages", { ...inSession(session.id), body: SAVE_AS_SKILL }),
      ),
    onSuccess() {
      refreshSession(session.id);
      if (place !== `/sessions/${session.id}`) navigate(`/sessions/${session.id}`);
    },
  });
  const role = useSpaceOf(session)?.role;
  const me = useUser().id;
  if (role === "viewer") return null;
  return (
    <>
      <Menu trigger={trigger}>
        <MenuItem onSelect={() => setOpen(() => Rename)}>
          <Pencil /> Rename
        </MenuItem>
        <MenuItem onSelect={() => saveAsSkill.mutate()}>
          <ScrollText /> Save as a Skill
        </MenuItem>
        {!session.schedule_id && (
          <MenuItem
            onSelect={() => {
              closeDrawer();
              navigate(scheduleFrom(session.id));
            }}
          >
            <CalendarClock /> Schedule this
          </MenuItem>
        )}
        {(role !== "editor" || session.owner_id === me) && (
          <MenuItem danger onSelect={() => setOpen(() => Delete)}>
            <Trash2 /> Delete
          </MenuItem>
        )}
      </Menu>
      {Open && <Open session={session} onClose={() => setOpen(undefined)} />}
    </>
  );
}

type Props = { session: Session; onClose: () => void };

function Rename({ session, onClose }: Props) {
  const rename = useMutation({
    mutationFn: (title: string) =>
      answer(api.PATCH("/api/sessions/{session_id}", { ...inSession(session.id), body: { title } })),
    meta: { inline: true },
    onSuccess: () => refreshSession(session.id).then(onClose),
  });
  return (
    <Dialog title="Rename session" onClose={onClose}>
      <Form onSubmit={(field) => rename.mutate(field("title"))}>
        <Field label="Title" name="title" defaultValue={session.title} maxLength={200} required />
        <Problem error={rename.error} />
        <SubmitOrCancel action="Rename" busy={rename.isPending} onClose={onClose} />
      </Form>
    </Dialog>
  );
}

function Delete({ session, onClose }: Props) {
  const [place, navigate] = useLocation();
  const remove = useMutation({
    mutationFn: () => answer(api.DELETE("/api/sessions/{session_id}", inSession(session.id))),
    async onSuccess() {
      if (place === `/sessions/${session.id}`) navigate("/", { replace: true });
      setDraft(session.id, "");
      await refresh("sessions");
      cache.removeQueries({ queryKey: ["session", session.id] });
      onClose();
    },
  });
  return (
    <Confirm
      title="Delete this session?"
      action="Delete"
      busy={remove.isPending}
      onConfirm={remove.mutate}
      onClose={onClose}
    >
      {session.directory_id
        ? `“${titleOf(session)}” will be gone for good. The files stay in its working directory.`
        : `“${titleOf(session)}” and all its files will be gone for good${session.space_id ? ", for every member" : ""}.`}
    </Confirm>
  );
}
