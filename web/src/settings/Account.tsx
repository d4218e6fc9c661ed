import { useMutation, useQuery } from "@tanstack/react-query";
import { RadioGroup } from "radix-ui";
import { useState } from "react";
import { toast } from "sonner";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { useUser } from "@/entry/account";
import { waysInQuery } from "@/entry/signOn";
import { askToNotify, notificationPermission } from "@/sessions/notifications";
import { setTheme, THEMES, useTheme } from "@/shell/theme";
import { Button } from "@/ui/Button";
import { Field, Form, NewPasswordField } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { Section } from "./Section";

const NOTIFICATIONS = {
  granted: "On. You are told when a session finishes, fails or needs an answer while you are elsewhere.",
  default: "Be told when a session finishes, fails or needs an answer while you are elsewhere.",
  denied: "This browser blocks them. Allow them in its settings for this site.",
  unavailable: "This browser does not offer them here. Most need an HTTPS address.",
};

export function Account() {
  const theme = useTheme();
  const passwords = useQuery(waysInQuery).data?.password !== false;
  const [permission, setPermission] = useState(notificationPermission);
  const ask = () => askToNotify().then(() => setPermission(notificationPermission()));
  return (
    <>
      <Section title="Appearance" lead="For this browser.">
        <RadioGroup.Root aria-label="Theme" value={theme} onValueChange={setTheme} className="flex gap-2">
          {THEMES.map(({ id, name, icon: Icon }) => (
            <RadioGroup.Item key={id} value={id} asChild>
              <Button className="aria-checked:border-accent aria-checked:bg-accent-soft aria-checked:text-accent">
                <Icon /> {name}
              </Button>
            </RadioGroup.Item>
          ))}
        </RadioGroup.Root>
      </Section>
      <Section
        title="Notifications"
        lead={NOTIFICATIONS[permission]}
        action={permission === "default" && <Button onClick={ask}>Turn on</Button>}
      />
      {passwords && <Password />}
    </>
  );
}

function Password() {
  const { email } = useUser();
  const change = useMutation({
    mutationFn: (body: Schemas["PasswordChange"]) => answer(api.POST("/api/me/password", { body })),
    meta: { inline: true },
    onSuccess: () => toast.success("Your password has been changed."),
  });
  return (
    <Section title="Password" lead={`For ${email}. Changing it logs out your other browsers.`}>
      <Form
        className="max-w-sm"
        onSubmit={(field, form) =>
          change.mutate(
            { current: field("current"), new: field("password") },
            { onSuccess: () => form.reset() },
          )
        }
      >
        <input hidden readOnly autoComplete="username" value={email} />
        <Field
          label="Current password"
          name="current"
          type="password"
          autoComplete="current-password"
          required
        />
        <NewPasswordField label="New password" />
        <Problem error={change.error} />
        <Button type="submit" className="self-start" busy={change.isPending}>
          Change password
        </Button>
      </Form>
    </Section>
  );
}
