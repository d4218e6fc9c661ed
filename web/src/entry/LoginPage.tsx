import { useMutation } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Button } from "@/ui/Button";
import { Field, Form } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { enter } from "./account";
import { EntryFrame } from "./EntryFrame";

export function LoginPage() {
  const logIn = useMutation({
    mutationFn: (body: Schemas["Login"]) => answer(api.POST("/api/login", { body })),
    meta: { inline: true },
    onSuccess: enter,
  });
  return (
    <EntryFrame
      title="Log in to Quor Sandbox"
      lead="Your sessions are where you left them."
      footer="Forgot your password? An admin can set a new one."
    >
      <Form onSubmit={(field) => logIn.mutate({ email: field("email"), password: field("password") })}>
        <Field label="Email" name="email" type="email" autoComplete="username" autoFocus required />
        <Field label="Password" name="password" type="password" autoComplete="current-password" required />
        <Problem error={logIn.error} />
        <Button type="submit" look="primary" className="h-9" busy={logIn.isPending}>
          Log in
        </Button>
      </Form>
    </EntryFrame>
  );
}
