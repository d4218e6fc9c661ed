import { useMutation } from "@tanstack/react-query";
import { Dialog, SubmitOrCancel } from "./Dialog";
import { Field, Form } from "./Form";
import { Problem } from "./States";

type Props = {
  title: string;
  action: string;
  hint?: string;
  initial?: string;
  onName: (name: string) => Promise<unknown>;
  onClose: () => void;
};

/** Asks for the name of a file or a folder, and stays open if it is refused. */
export function NameDialog({ title, action, hint, initial = "", onName, onClose }: Props) {
  const save = useMutation({ mutationFn: onName, meta: { inline: true }, onSuccess: onClose });
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={(field) => save.mutate(field("name").trim())}>
        <Field
          label="Name"
          name="name"
          hint={hint}
          defaultValue={initial}
          autoComplete="off"
          autoFocus
          required
          onFocus={({ target }) => {
            // So that typing keeps the extension.
            if (target.value === initial)
              target.setSelectionRange(0, initial.replace(/(.)\.\w+$/, "$1").length);
          }}
        />
        <Problem error={save.error} />
        <SubmitOrCancel action={action} busy={save.isPending} onClose={onClose} />
      </Form>
    </Dialog>
  );
}
