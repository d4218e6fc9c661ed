import { useMutation, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { answer, api } from "@/api/client";
import type { Schemas, User } from "@/api/types";
import { Dialog, SubmitOrCancel } from "@/ui/Dialog";
import { Form, SelectField } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { groupsQuery } from "../queries";
import { Links } from "./Links";
import { refreshPeople } from "./queries";

/** Also from a mail program's "Ada Lovelace <ada@example.com>". */
function addressesIn(text: string) {
  const words = text.replace(/[^,;\n<>@]*<([^<>]*)>/g, " $1 ").split(/[\s,;]+/);
  const odd = words.find((word) => word && !/^[^@]+@[^@]+$/.test(word));
  if (odd) throw new Error(`“${odd}” is not an email address.`);
  return words.filter(Boolean);
}

export function Invite({ onClose }: { onClose: () => void }) {
  const id = useId();
  const groups = useQuery(groupsQuery).data ?? [];
  const [chosen, setChosen] = useState<string[]>([]);
  const invite = useMutation({
    mutationFn: async ({ text, role }: { text: string; role: User["role"] }) => {
      const body: Schemas["NewInvitations"] = { emails: addressesIn(text), role, groups: chosen };
      return answer(api.POST("/api/admin/invitations", { body }));
    },
    meta: { inline: true },
    onSuccess: refreshPeople,
  });
  if (invite.data) return <Links title="Invited" life="7 days" links={invite.data} onClose={onClose} />;
  return (
    <Dialog title="Invite people" onClose={onClose}>
      <Form
        onSubmit={(field) => invite.mutate({ text: field("emails"), role: field("role") as User["role"] })}
      >
        <div className="flex flex-col gap-1.5">
          <label htmlFor={id} className="font-medium">
            Email addresses
          </label>
          <textarea
            id={id}
            name="emails"
            rows={3}
            aria-describedby={`${id}-hint`}
            spellCheck={false}
            required
            className="rounded-md border border-edge bg-surface px-2.5 py-1.5 shadow-card"
          />
          <p id={`${id}-hint`} className="text-xs text-faint">
            Up to 100, with commas or line breaks between.
          </p>
        </div>
        <SelectField label="Role" name="role">
          <option value="member">Member</option>
          <option value="admin">Admin</option>
        </SelectField>
        {groups.length > 0 && (
          <fieldset className="min-w-0">
            <legend className="mb-1 font-medium">Groups</legend>
            <div className="flex max-h-32 flex-wrap gap-x-4 overflow-y-auto">
              {groups.map(({ id, name }) => (
                <label key={id} className="flex min-w-0 cursor-pointer items-center gap-2 py-1 wrap-anywhere">
                  <input
                    type="checkbox"
                    checked={chosen.includes(id)}
                    onChange={({ target }) =>
                      setChosen(target.checked ? [...chosen, id] : chosen.filter((each) => each !== id))
                    }
                    className="size-4 shrink-0 accent-fill"
                  />
                  {name}
                </label>
              ))}
            </div>
          </fieldset>
        )}
        <Problem error={invite.error} />
        <SubmitOrCancel action="Invite" busy={invite.isPending} onClose={onClose} />
      </Form>
    </Dialog>
  );
}
