import { useMutation } from "@tanstack/react-query";
import { Box, KeyRound, PlugZap, Plus, Star, Tag, Trash2 } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Offer } from "@/api/types";
import { DetectedModels } from "@/models/DetectedModels";
import { KeyDialog, PriceDialog, testModel, useModelChange } from "@/models/ModelDialogs";
import { ModelForm } from "@/models/ModelForm";
import { modelName, providerName, useModelSetup } from "@/models/queries";
import { Button } from "@/ui/Button";
import { Confirm, Dialog } from "@/ui/Dialog";
import { List, ListRow } from "@/ui/List";
import { MenuItem } from "@/ui/Menu";
import { Badge, Empty, Loaded } from "@/ui/States";
import { Toggle } from "@/ui/Toggle";
import { RowMenu } from "./RowMenu";
import { Section } from "./Section";

export function Models() {
  const setup = useModelSetup();
  const [adding, setAdding] = useState(false);
  const close = () => setAdding(false);
  const offered = setup.data?.offers.filter((offer) => offer.source !== "detected") ?? [];
  return (
    <Section
      title="Models"
      lead="What members can pick for a session. Sessions cannot go on with one that is off."
      action={
        <Button onClick={() => setAdding(true)}>
          <Plus /> Add model
        </Button>
      }
    >
      <Loaded query={setup}>
        {({ offers, providers }) => (
          <>
            {offered.length ? (
              <List>
                {offered.map((offer) => (
                  <ModelRow key={offer.id} offer={offer} />
                ))}
              </List>
            ) : (
              <div className="rounded-lg border">
                <Empty icon={Box} title="No models yet">
                  Nobody can start a session until there is one.
                </Empty>
              </div>
            )}
            <DetectedModels offers={offers} />
            {adding && (
              <Dialog title="Add a model" onClose={close}>
                <ModelForm providers={providers} onSaved={close} />
              </Dialog>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function ModelRow({ offer }: { offer: Offer }) {
  const [open, setOpen] = useState<"price" | "key" | "remove">();
  const close = () => setOpen(undefined);
  const onSuccess = () => refresh("models");
  const choose = useMutation({
    mutationFn: () => answer(api.POST("/api/admin/models/default", { body: { id: offer.id } })),
    onSuccess,
  });
  const remove = useMutation({
    mutationFn: () =>
      answer(api.DELETE("/api/admin/models/{model_id}", { params: { path: { model_id: offer.id } } })),
    onSuccess,
  });
  const change = useModelChange(offer);
  const name = modelName(offer);
  function test() {
    toast.promise(testModel(offer), {
      loading: `Asking ${name}…`,
      success: `${name} answered.`,
      error: (error: Error) => error.message,
    });
  }
  const { price } = offer;
  const saved = offer.source === "saved";
  const facts = [
    providerName(offer.provider),
    !saved && "set in the server’s environment",
    price && `$${price.input} in, $${price.output} out for a million tokens`,
  ];
  return (
    <ListRow icon={Box} title={name} detail={facts.filter(Boolean).join(" · ")}>
      {offer.default && <Badge>Default</Badge>}
      <Toggle
        label={`Offer ${name}`}
        on={!!(change.isPending ? change.variables : offer).enabled}
        onChange={(enabled) => change.isPending || change.mutate({ enabled })}
      />
      <RowMenu of={name}>
        {saved && !offer.default && (
          <MenuItem onSelect={() => choose.mutate()}>
            <Star /> Make default
          </MenuItem>
        )}
        <MenuItem onSelect={test}>
          <PlugZap /> Test
        </MenuItem>
        <MenuItem onSelect={() => setOpen("price")}>
          <Tag /> Set price
        </MenuItem>
        {saved && offer.provider !== "embedded" && offer.provider !== "ollama" && (
          <MenuItem onSelect={() => setOpen("key")}>
            <KeyRound /> Replace key
          </MenuItem>
        )}
        {saved && (
          <MenuItem danger onSelect={() => setOpen("remove")}>
            <Trash2 /> Remove
          </MenuItem>
        )}
      </RowMenu>
      {open === "price" && <PriceDialog offer={offer} onClose={close} />}
      {open === "key" && <KeyDialog offer={offer} onClose={close} />}
      {open === "remove" && (
        <Confirm
          title="Remove this model?"
          action="Remove"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={close}
        >
          Sessions that use {modelName(offer)} may not be able to go on until it is added again.
        </Confirm>
      )}
    </ListRow>
  );
}
