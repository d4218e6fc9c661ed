import { useMutation } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useRef, useState } from "react";
import { answer, api } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Button } from "@/ui/Button";
import { Actions } from "@/ui/Dialog";
import { Field, Form, SelectField } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { providerName, useSaveModel } from "./queries";

export function ModelForm({
  providers,
  onSaved,
}: {
  providers: Schemas["ProviderHint"][];
  onSaved?: () => void;
}) {
  const [hint, setHint] = useState(providers[0]);
  const form = useRef<HTMLFormElement>(null);
  const save = useSaveModel();
  const test = useMutation({
    mutationFn: (body: Schemas["ModelForm"]) => answer(api.POST("/api/admin/models/test", { body })),
    meta: { inline: true },
  });
  if (!hint) return null;

  const entered = (): Schemas["ModelForm"] => {
    const data = new FormData(form.current ?? undefined);
    const field = (name: string) => String(data.get(name) ?? "").trim();
    return {
      provider: hint.provider,
      name: field("name"),
      base_url: field("address") || null,
      api_key: field("key") || null,
      context_window: Number(field("window")) || null,
    };
  };
  const forgetResults = () => {
    test.reset();
    save.reset();
  };

  return (
    <Form
      ref={form}
      onChange={forgetResults}
      onSubmit={() => save.mutateAsync(entered()).then(onSaved, () => {})}
    >
      <SelectField
        label="Provider"
        value={hint.provider}
        onChange={(event) => setHint(providers[event.target.selectedIndex])}
      >
        {providers.map(({ provider }) => (
          <option key={provider} value={provider}>
            {providerName(provider)}
          </option>
        ))}
      </SelectField>
      {/* The key keeps one provider's API key from being sent to the next. */}
      <div key={hint.provider} className="contents">
        {hint.needs_address && (
          <Field
            label="Server address"
            name="address"
            type="url"
            placeholder="https://models.example.com/v1"
            required
          />
        )}
        <Field
          label="Model name"
          name="name"
          defaultValue={hint.suggested_model}
          spellCheck={false}
          required
        />
        <Field
          label={hint.needs_key ? "API key" : "API key, if it needs one"}
          name="key"
          type="password"
          autoComplete="off"
          required={hint.needs_key}
        />
        {hint.needs_address && (
          <Field label="Context window in tokens, if you know it" name="window" type="number" min={2048} />
        )}
      </div>
      <Problem error={save.error ?? test.error} />
      {test.data && (
        <p role="status" className="flex gap-2 rounded-md bg-good-soft px-3 py-2 text-good">
          <CircleCheck className="mt-0.5" />
          <span className="line-clamp-3">Connected. It said: {test.data.text}</span>
        </p>
      )}
      <Actions>
        <Button
          busy={test.isPending}
          onClick={() => form.current?.reportValidity() && test.mutate(entered())}
        >
          Test connection
        </Button>
        <Button type="submit" look="primary" busy={save.isPending}>
          Save model
        </Button>
      </Actions>
    </Form>
  );
}
