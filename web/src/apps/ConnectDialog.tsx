import { useMutation } from "@tanstack/react-query";
import { LogIn } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "wouter";
import { create } from "zustand";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { usePending } from "@/composer/uploads";
import { useUser } from "@/entry/account";
import { Button } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { Notice, Problem } from "@/ui/States";
import { Instructions } from "./Instructions";
import { type App, inApp, isUsable, settingsOf } from "./queries";
import { beginSignIn } from "./signIn";

const useAsked = create<{ app?: App; thenFocus?: string }>(() => ({}));
const close = () => useAsked.setState({}, true);

type ButtonProps = ComponentProps<typeof Button> & { app: App; thenFocus?: string };

/** Nothing, for an App that can be used already. */
export function ConnectButton({ app, thenFocus, ...rest }: ButtonProps) {
  if (isUsable(app)) return null;
  const verb = app.status === "expired" ? "Reconnect" : "Connect";
  return (
    <Button
      aria-label={`${verb} ${app.title}`}
      onClick={() => useAsked.setState({ app, thenFocus })}
      {...rest}
    >
      {verb}
    </Button>
  );
}

/** One for the whole page: a button in a transcript is unmounted when new rows push it out of sight. */
export function ConnectDialog() {
  const { app, thenFocus } = useAsked();
  if (!app) return null;
  const takesToken = app.token_help !== null;
  return (
    <Dialog title={`Connect ${app.title}`} thenFocus={thenFocus} onClose={close}>
      <div className="flex flex-col gap-4">
        <p className="wrap-anywhere text-muted">
          Your sessions will work in {app.title} in your name. Quor keeps the credential encrypted, and the
          model never sees it.
        </p>
        {app.oauth && <SignIn app={app} />}
        {app.oauth && takesToken && (
          <p className="flex items-center gap-3 text-xs text-faint before:flex-1 before:border-t after:flex-1 after:border-t">
            or use a token
          </p>
        )}
        {takesToken && <TokenForm app={app} />}
        {!app.oauth && !takesToken && <NotSetUp app={app} />}
      </div>
    </Dialog>
  );
}

function SignIn({ app }: { app: App }) {
  const signIn = useMutation({ mutationFn: () => beginSignIn(app), meta: { inline: true } });
  return (
    <>
      {usePending().length > 0 && (
        <Notice>Signing in leaves this page, so you will have to attach your files again.</Notice>
      )}
      <Button look="primary" autoFocus busy={signIn.isPending} onClick={() => signIn.mutate()}>
        {!signIn.isPending && <LogIn />} <span className="truncate">Sign in to {app.title}</span>
      </Button>
      <Problem error={signIn.error} />
    </>
  );
}

function TokenForm({ app }: { app: App }) {
  const connect = useMutation({
    mutationFn: (token: string) =>
      answer(api.PUT("/api/apps/{app_id}/connection", { ...inApp(app.id), body: { token } })),
    meta: { inline: true },
    gcTime: 0, // its variables hold the token
    onSuccess: () => refresh("apps").then(close),
  });
  return (
    <Form autoComplete="off" onSubmit={(field) => connect.mutate(field("token"))}>
      <Instructions text={app.token_help ?? ""} />
      <Field
        label="Token"
        name="token"
        type="password"
        autoComplete="new-password"
        autoFocus={!app.oauth}
        required
      />
      <Problem error={connect.error} />
      <Actions>
        <Button type="submit" look={app.oauth ? "plain" : "primary"} busy={connect.isPending}>
          Use this token
        </Button>
      </Actions>
    </Form>
  );
}

function NotSetUp({ app }: { app: App }) {
  const admin = useUser().role === "admin";
  return (
    <Notice>
      Quor has yet to be registered with {app.title}.{" "}
      {admin ? (
        <Link href={settingsOf(app)} onClick={close} className="font-medium underline underline-offset-2">
          Set up signing in
        </Link>
      ) : (
        "Ask an admin to set up signing in."
      )}
    </Notice>
  );
}
