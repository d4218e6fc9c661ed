import { ChevronDown } from "lucide-react";
import { Button } from "@/ui/Button";
import { Menu, MenuChoice, MenuChoices, MenuLabel } from "@/ui/Menu";
import {
  isWider,
  type Mode,
  NETWORK_MODES,
  type NetworkMode,
  PERMISSION_MODES,
  type PermissionMode,
  useWidestNetwork,
} from "./modes";

export type Modes = { permission_mode?: PermissionMode; network_mode?: NetworkMode };

type Props = { permission: PermissionMode; network?: NetworkMode; onChange: (change: Modes) => void };

export function ModePickers({ permission, network, onChange }: Props) {
  const widest = useWidestNetwork();
  return (
    <>
      <Picker
        label="Permissions"
        modes={PERMISSION_MODES}
        chosen={permission}
        onChoose={(permission_mode) => onChange({ permission_mode })}
      />
      {network && (
        <Picker
          label="Network"
          modes={NETWORK_MODES}
          chosen={network}
          closed={(mode) => isWider(mode, widest ?? network)}
          onChoose={(network_mode) => onChange({ network_mode })}
        />
      )}
    </>
  );
}

type PickerProps<Id extends string> = {
  label: string;
  modes: Record<Id, Mode>;
  chosen: Id;
  closed?: (id: Id) => boolean;
  onChoose: (id: Id) => void;
};

function Picker<Id extends string>({ label, modes, chosen, closed, onChoose }: PickerProps<Id>) {
  const current: Mode = modes[chosen];
  const described = `${label}: ${current.name}`;
  return (
    <Menu
      trigger={
        <Button look="quiet" aria-label={described} title={described}>
          <current.icon className="size-3.5" />
          <span className="@max-lg:hidden">{current.name}</span>
          <ChevronDown className="size-3.5 @max-lg:hidden" />
        </Button>
      }
    >
      <MenuLabel>{label}</MenuLabel>
      <MenuChoices value={chosen} onValueChange={(id) => onChoose(id as Id)}>
        {(Object.entries(modes) as [Id, Mode][]).map(([id, { name, meaning, icon: Icon }]) => (
          <MenuChoice key={id} value={id} textValue={name} disabled={closed?.(id)}>
            <Icon className="mt-2 self-start text-faint" />
            <span className="py-1.5">
              <span className="block font-medium">{name}</span>
              <span className="block text-xs text-faint">
                {closed?.(id) ? "Wider than your organization allows" : meaning}
              </span>
            </span>
          </MenuChoice>
        ))}
      </MenuChoices>
    </Menu>
  );
}
