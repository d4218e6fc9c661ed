import { useMutation } from "@tanstack/react-query";
import { Box, Ellipsis, Plus, Star, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { answer, api } from "@/api/client";
import type { Offer } from "@/api/types";
import { DetectedModels } from "@/models/DetectedModels";
import { ModelForm } from "@/models/ModelForm";
import { modelName, providerName, useModelSetup } from "@/models/queries";
import { Button, IconButton } from "@/ui/Button";
import { Confirm, Dialog } from "@/ui/Dialog";
import { List, ListRow } from "@/ui/List";
import { Menu, MenuItem } from "@/ui/Menu";
import { Badge, Empty, Loaded } from "@/ui/States";
import { Section } from "./Section";

export function Models() {
  const setup = useModelSetup();
  const [adding, setAdding] = useState(false);
  const close = () => setAdding(false);
  const offered = setup.data?.offers.filter((offer) => offer.source !== "detected") ?? [];
  return (
    <Section
      title="Models"
      lead="What members can pick for a session. To change a key, add the same model again."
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
  const [asking, setAsking] = useState(false);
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
  const saved = offer.source === "saved";
  return (
    <ListRow
      icon={Box}
      title={modelName(offer)}
      detail={providerName(offer.provider) + (saved ? "" : " · set in the server’s environment")}
    >
      {offer.default && <Badge>Default</Badge>}
      {saved && (
        <Menu
          align="end"
          trigger={
            <IconButton label={`Manage ${modelName(offer)}`}>
              <Ellipsis />
            </IconButton>
          }
        >
          {!offer.default && (
            <MenuItem onSelect={() => choose.mutate()}>
              <Star /> Make default
            </MenuItem>
          )}
          <MenuItem danger onSelect={() => setAsking(true)}>
            <Trash2 /> Remove
          </MenuItem>
        </Menu>
      )}
      {asking && (
        <Confirm
          title="Remove this model?"
          action="Remove"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={() => setAsking(false)}
        >
          Sessions that use {modelName(offer)} may not be able to go on until it is added again.
        </Confirm>
      )}
    </ListRow>
  );
}
