import { useMutation } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Button } from "@/ui/Button";
import { Field, Form, NewPasswordField } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { enter } from "./account";
import { EntryFrame } from "./EntryFrame";

export function SetupPage() {
  const [, navigate] = useLocation();
  const code = location.hash.slice(1);
  const setUp = useMutation({
    mutationFn: (body: Schemas["Setup"]) => answer(api.POST("/api/setup", { body })),
    meta: { inline: true },
    onSuccess(user) {
      navigate("/setup", { replace: true }); // which also takes the code out of the history
      enter(user);
      refresh("health");
    },
  });
  return (
    <EntryFrame
      title="Welcome to Quor Sandbox"
      lead="Create the admin’s account. You can add other people later."
    >
      <Form
        onSubmit={(field) =>
          setUp.mutate({
            code: field("code"),
            name: field("name"),
            email: field("email"),
            password: field("password"),
          })
        }
      >
        <Field
          label="One-time code"
          name="code"
          defaultValue={code}
          autoFocus={!code}
          autoComplete="off"
          spellCheck={false}
          hint="Printed in the terminal where Quor started."
          required
        />
        <Field label="Name" name="name" autoComplete="name" maxLength={100} autoFocus={!!code} />
        <Field label="Email" name="email" type="email" autoComplete="username" required />
        <NewPasswordField label="Password" />
        <Problem error={setUp.error} />
        <Button type="submit" look="primary" className="h-9" busy={setUp.isPending}>
          Create account
        </Button>
      </Form>
    </EntryFrame>
  );
}
