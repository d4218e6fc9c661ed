import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import TextArea from "react-textarea-autosize";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import { Form } from "@/ui/Form";
import { SaveBar } from "@/ui/SaveBar";
import { Loaded } from "@/ui/States";
import { Section } from "./Section";

const MOST = 8000;

export function Instructions() {
  const saved = useQuery({
    queryKey: ["instructions"],
    queryFn: () => answer(api.GET("/api/admin/instructions")),
  });
  const [draft, setDraft] = useState<string>();
  const save = useMutation({
    mutationFn: (text: string) => answer(api.PUT("/api/admin/instructions", { body: { text } })),
    meta: { inline: true },
    async onSuccess() {
      await refresh("instructions");
      setDraft(undefined);
      toast.success("The instructions are saved.");
    },
  });
  return (
    <Section
      title="Standing instructions"
      lead="The model is given these in every member’s turns, subagents and scheduled runs included."
    >
      <Loaded query={saved}>
        {({ text }) => {
          const shown = draft ?? text;
          return (
            <Form onSubmit={() => save.mutate(shown)}>
              <div className="flex flex-col gap-1.5">
                <TextArea
                  aria-label="Standing instructions"
                  aria-describedby="instructions-hint"
                  placeholder="Such as: Write in British English. Give amounts in euros. Mark drafts for customers as confidential."
                  minRows={10}
                  value={shown}
                  readOnly={save.isPending}
                  onChange={({ target }) => {
                    save.reset();
                    setDraft(target.value);
                  }}
                  className="w-full resize-none rounded-md border border-edge bg-surface px-2.5 py-2 shadow-card"
                />
                <p id="instructions-hint" className="flex justify-between gap-4 text-xs text-faint">
                  They guide the model and enforce nothing. Any member can get it to repeat them, so write no
                  secret.
                  <span className={`shrink-0 tabular-nums ${shown.length > MOST ? "text-bad" : ""}`}>
                    {shown.length.toLocaleString("en")} of {MOST.toLocaleString("en")}
                  </span>
                </p>
              </div>
              {shown !== text && (
                <SaveBar
                  problem={save.error?.message}
                  busy={save.isPending}
                  onDiscard={() => setDraft(undefined)}
                />
              )}
            </Form>
          );
        }}
      </Loaded>
    </Section>
  );
}
