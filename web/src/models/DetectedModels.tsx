import { Cpu } from "lucide-react";
import type { Offer, Schemas } from "@/api/types";
import { Button } from "@/ui/Button";
import { List, ListRow } from "@/ui/List";
import { Problem } from "@/ui/States";
import { modelName, useSaveModel } from "./queries";

export function DetectedModels({ offers }: { offers: Offer[] }) {
  const save = useSaveModel();
  const detected = offers
    .filter((offer) => offer.source === "detected")
    .map((offer) => ({ ...offer, title: modelName(offer) }));
  if (!detected.length) return null;
  return (
    <section className="flex flex-col gap-2">
      <h2 className="font-medium">On this machine, with no key</h2>
      <List>
        {detected.map(({ id, name, title, provider }) => (
          <ListRow
            key={id}
            icon={Cpu}
            title={title}
            detail={provider === "embedded" ? "Small and slow. Downloads on first use." : "Served by Ollama"}
          >
            <Button
              aria-label={`Use ${title}`}
              busy={save.isPending && save.variables.name === name}
              onClick={() => save.mutate({ name, provider: provider as Schemas["NewModel"]["provider"] })}
            >
              Use
            </Button>
          </ListRow>
        ))}
      </List>
      <Problem error={save.error} />
    </section>
  );
}
