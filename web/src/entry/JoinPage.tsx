import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api } from "@/api/client";
import { Button } from "@/ui/Button";
import { Field, Form, NewPasswordField } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { enter, useLinkSecret } from "./account";
import { DeadEnd } from "./DeadEnd";
import { EntryFrame } from "./EntryFrame";
import { Ways } from "./Ways";

export default function JoinPage() {
  const secret = useLinkSecret();
  const { data, error } = useQuery({
    queryKey: ["invitation", secret],
    queryFn: () => answer(api.POST("/api/invitation/open", { body: { secret } })),
    staleTime: Infinity,
  });
  const accept = useMutation({
    mutationFn: (fields: { name: string; password: string }) =>
      answer(api.POST("/api/invitation/accept", { body: { secret, ...fields } })),
    meta: { inline: true },
    onSuccess: (user) => enter(user, "/"),
  });
  if (error) return <DeadEnd title="This invitation cannot be used" error={error} />;
  if (!data) return null;
  return (
    <EntryFrame title="Join Quor Sandbox" lead={`${data.inviter} has invited ${data.email}.`}>
      <Ways returnTo="/">
        {(look) => (
          <Form onSubmit={(field) => accept.mutate({ name: field("name"), password: field("password") })}>
            <Field label="Name" name="name" autoComplete="name" maxLength={100} autoFocus />
            <input hidden readOnly autoComplete="username" value={data.email} />
            <NewPasswordField label="Password" />
            <Problem error={accept.error} />
            <Button type="submit" look={look} className="h-9" busy={accept.isPending}>
              Create account
            </Button>
          </Form>
        )}
      </Ways>
    </EntryFrame>
  );
}
