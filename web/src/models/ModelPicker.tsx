import { ChevronDown } from "lucide-react";
import type { Offer } from "@/api/types";
import { Button } from "@/ui/Button";
import { Menu, MenuChoice, MenuChoices, MenuLabel } from "@/ui/Menu";
import { modelName, providerName } from "./queries";

type Props = { models: Offer[]; chosen: Offer; onChoose: (id: string) => void };

export function ModelPicker({ models, chosen, onChoose }: Props) {
  return (
    <Menu
      trigger={
        <Button look="quiet" aria-label={`Model: ${modelName(chosen)}`} className="max-w-56 min-w-0 shrink!">
          <span className="truncate">{modelName(chosen)}</span>
          <ChevronDown className="size-3.5" />
        </Button>
      }
    >
      <MenuLabel>A session keeps the model that it starts with</MenuLabel>
      <MenuChoices value={chosen.id} onValueChange={onChoose}>
        {models.map((model) => (
          <MenuChoice key={model.id} value={model.id}>
            <span className="truncate">{modelName(model)}</span>
            <span className="shrink-0 text-xs text-faint">{providerName(model.provider)}</span>
          </MenuChoice>
        ))}
      </MenuChoices>
    </Menu>
  );
}
