import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Button } from "@/ui/Button";
import { Field, Form } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { enter } from "./account";
import { EntryFrame } from "./EntryFrame";
import { waysInQuery } from "./signOn";
import { Ways } from "./Ways";

export function LoginPage() {
  const logIn = useMutation({
    mutationFn: (body: Schemas["Login"]) => answer(api.POST("/api/login", { body })),
    meta: { inline: true },
    onSuccess: (user) => enter(user),
  });
  const ways = useQuery(waysInQuery).data;
  const forgotten = ways?.reset_by_email ? (
    <Link href="/reset" className="underline underline-offset-2">
      Forgot your password?
    </Link>
  ) : (
    "Forgot your password? Ask an admin for a reset link."
  );
  return (
    <EntryFrame
      title="Log in to Quor Sandbox"
      lead="Your sessions are where you left them."
      footer={ways?.password && forgotten}
    >
      <Ways returnTo={location.pathname.replace(/^\/+/, "/") + location.search}>
        {(look) => (
          <Form onSubmit={(field) => logIn.mutate({ email: field("email"), password: field("password") })}>
            <Field label="Email" name="email" type="email" autoComplete="username" autoFocus required />
            <Field
              label="Password"
              name="password"
              type="password"
              autoComplete="current-password"
              required
            />
            <Problem error={logIn.error} />
            <Button type="submit" look={look} className="h-9" busy={logIn.isPending}>
              Log in
            </Button>
          </Form>
        )}
      </Ways>
    </EntryFrame>
  );
}
