import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { answer, api } from "@/api/client";
import { Button } from "@/ui/Button";
import { Field, Form, NewPasswordField } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { enter, useLinkSecret } from "./account";
import { DeadEnd } from "./DeadEnd";
import { EntryFrame } from "./EntryFrame";

export default function ResetPage() {
  const secret = useLinkSecret();
  return secret ? <NewPassword secret={secret} /> : <AskForLink />;
}

function AskForLink() {
  const ask = useMutation({
    mutationFn: (email: string) => answer(api.POST("/api/password-reset/request", { body: { email } })),
    meta: { inline: true },
  });
  const back = (
    <Link href="/" className="underline underline-offset-2">
      Back to logging in
    </Link>
  );
  return (
    <EntryFrame title="Forgot your password?" lead="Get a link by email, and choose a new one." footer={back}>
      {ask.isSuccess ? (
        <p role="status" className="wrap-anywhere">
          If {ask.variables} has an account, a link is on its way. It works for an hour. If none comes, ask an
          admin.
        </p>
      ) : (
        <Form onSubmit={(field) => ask.mutate(field("email"))}>
          <Field label="Email" name="email" type="email" autoComplete="username" autoFocus required />
          <Problem error={ask.error} />
          <Button type="submit" look="primary" className="h-9" busy={ask.isPending}>
            Send the link
          </Button>
        </Form>
      )}
    </EntryFrame>
  );
}

function NewPassword({ secret }: { secret: string }) {
  const { data, error } = useQuery({
    queryKey: ["reset", secret],
    queryFn: () => answer(api.POST("/api/password-reset/open", { body: { secret } })),
    staleTime: Infinity,
  });
  const reset = useMutation({
    mutationFn: (password: string) =>
      answer(api.POST("/api/password-reset/finish", { body: { secret, password } })),
    meta: { inline: true },
    onSuccess: (user) => enter(user, "/"),
  });
  if (error) return <DeadEnd title="This link cannot be used" error={error} />;
  if (!data) return null;
  return (
    <EntryFrame
      title="Choose a new password"
      lead={`For ${data.email}. Your other browsers will be logged out.`}
    >
      <Form onSubmit={(field) => reset.mutate(field("password"))}>
        <input hidden readOnly autoComplete="username" value={data.email} />
        <NewPasswordField label="New password" />
        <Problem error={reset.error} />
        <Button type="submit" look="primary" className="h-9" busy={reset.isPending}>
          Set password
        </Button>
      </Form>
    </EntryFrame>
  );
}
