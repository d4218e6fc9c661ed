import { useMutation } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas, User } from "@/api/types";
import { formatSize } from "@/text/quantities";
import { Button } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Field, Form, SelectField } from "@/ui/Form";
import { Problem } from "@/ui/States";

const MB = 1 << 20;

type Props = { user: Pick<User, "id" | "email">; sandbox: Schemas["MemberSandbox"]; onClose: () => void };

/** An admin's control over one member's My Sandbox. */
export function MemberSandbox({ user, sandbox, onClose }: Props) {
  const save = useMutation({
    mutationFn: (body: Schemas["SandboxChange"]) =>
      answer(
        api.PATCH("/api/admin/users/{user_id}/sandbox", { params: { path: { user_id: user.id } }, body }),
      ),
    meta: { inline: true },
    onSuccess: () => Promise.all([refresh("users"), refresh("my-sandbox")]).then(onClose),
  });
  return (
    <Dialog title={`Sandbox of ${user.email}`} onClose={onClose}>
      <Form
        onSubmit={(field) =>
          save.mutate({
            binding: field("binding") as typeof sandbox.binding,
            memory: Number(field("memory")) * MB || null,
            cores: Number(field("cores")) || null,
          })
        }
      >
        <p className="text-muted">Unbinding or disabling it stops all that runs in it. Files are kept.</p>
        <SelectField label="State" name="binding" defaultValue={sandbox.binding}>
          <option value="bound">Bound</option>
          <option value="unbound">Not bound</option>
          <option value="disabled">Disabled</option>
        </SelectField>
        <Field
          label="Memory in MB"
          name="memory"
          type="number"
          min={64}
          defaultValue={sandbox.memory ? Math.round(sandbox.memory / MB) : ""}
          hint={`For all their sandboxes together. Empty means the default, ${formatSize(sandbox.default_memory)}.`}
        />
        <Field
          label="Cores"
          name="cores"
          type="number"
          min={0.1}
          max={4096}
          step="any"
          defaultValue={sandbox.cores ?? ""}
          hint={`Enforced only where the server has cgroups. Empty means the default, ${sandbox.default_cores}.`}
        />
        <Problem error={save.error} />
        <Actions>
          <Button type="submit" look="primary" busy={save.isPending}>
            Save
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
