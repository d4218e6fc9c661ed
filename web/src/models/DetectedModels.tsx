import { Cpu } from "lucide-react";
import type { Offer, Schemas } from "@/api/types";
import { Button } from "@/ui/Button";
import { List, ListRow } from "@/ui/List";
import { Problem } from "@/ui/States";
import { useSaveModel } from "./queries";

export function DetectedModels({ offers }: { offers: Offer[] }) {
  const save = useSaveModel();
  const detected = offers.filter((offer) => offer.source === "detected");
  if (!detected.length) return null;
  return (
    <section className="flex flex-col gap-2">
      <h2 className="font-medium">On this machine, with no key</h2>
      <List>
        {detected.map(({ id, name, provider }) => (
          <ListRow
            key={id}
            icon={Cpu}
            title={name}
            detail={
              provider === "embedded"
                ? "Embedded: small and slow. Downloads on first use."
                : "Served by Ollama"
            }
          >
            <Button
              aria-label={`Use ${name}`}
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
