import { useMutation } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Offer, Schemas } from "@/api/types";
import { Button } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Field, Form } from "@/ui/Form";
import { Problem } from "@/ui/States";
import { modelName } from "./queries";

type Props = { offer: Offer; onClose: () => void };

export const useModelChange = ({ id }: Offer, inline = false) =>
  useMutation({
    mutationFn: (body: Schemas["ModelChange"]) =>
      answer(api.PATCH("/api/admin/models/{model_id}", { params: { path: { model_id: id } }, body })),
    meta: { inline },
    onSuccess: () => refresh("models"),
  });

export const testModel = ({ id }: Offer, api_key?: string) =>
  answer(api.POST("/api/admin/models/test-saved", { body: { id, api_key } }));

export function KeyDialog({ offer, onClose }: Props) {
  const [key, setKey] = useState("");
  const change = useModelChange(offer, true);
  const test = useMutation({ mutationFn: () => testModel(offer, key), meta: { inline: true } });
  function onSuccess() {
    toast.success("The key is replaced.");
    onClose();
  }
  return (
    <Dialog title={`Replace the key of ${modelName(offer)}`} onClose={onClose}>
      <Form onSubmit={() => change.mutate({ api_key: key }, { onSuccess })}>
        <Field
          label="New API key"
          type="password"
          autoComplete="off"
          hint="Sessions use it from their next turn. The old one is forgotten."
          required
          onChange={({ target }) => {
            setKey(target.value);
            test.reset();
            change.reset();
          }}
        />
        <Problem error={change.error ?? test.error} />
        {test.data && (
          <p role="status" className="flex gap-2 rounded-md bg-good-soft px-3 py-2 text-good">
            <CircleCheck className="mt-0.5" /> The model answered with this key.
          </p>
        )}
        <Actions>
          <Button disabled={!key} busy={test.isPending} onClick={() => test.mutate()}>
            Test key
          </Button>
          <Button type="submit" look="primary" busy={change.isPending}>
            Replace key
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

export function PriceDialog({ offer, onClose }: Props) {
  const change = useModelChange(offer, true);
  const save = (price: Schemas["Price"] | null) => change.mutate({ price }, { onSuccess: onClose });
  const dollars = (name: keyof Schemas["Price"]) =>
    ({
      name,
      type: "number",
      min: 0,
      max: 100_000,
      step: "any",
      defaultValue: offer.price?.[name] ?? "",
    }) as const;
  return (
    <Dialog title={`Price of ${modelName(offer)}`} onClose={onClose}>
      <Form
        onSubmit={(field) =>
          save({
            input: Number(field("input")),
            output: Number(field("output")),
            cached: field("cached") ? Number(field("cached")) : null,
          })
        }
      >
        <p className="text-muted">
          In US dollars for a million tokens. Costs and budgets use it from the next turn, in place of any
          published price.
        </p>
        <Field label="Input" required {...dollars("input")} />
        <Field label="Cached input" hint="Empty means the same as input." {...dollars("cached")} />
        <Field label="Output" required {...dollars("output")} />
        <Problem error={change.error} />
        <Actions>
          {offer.price && <Button onClick={() => save(null)}>Remove price</Button>}
          <Button type="submit" look="primary" busy={change.isPending}>
            Save price
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
