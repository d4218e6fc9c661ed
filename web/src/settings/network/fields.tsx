import { Plus, X } from "lucide-react";
import { useId } from "react";
import TextArea from "react-textarea-autosize";
import { Button, IconButton } from "@/ui/Button";
import type { Policy } from "./draft";

const BOX = "w-full min-w-0 rounded-md border border-edge bg-surface px-2.5 font-mono text-xs/5 shadow-card";

type LinesProps = {
  label: string;
  hint: string;
  example: string;
  value: string;
  faults?: string[];
  onChange: (value: string) => void;
};

export function Lines({ label, hint, example, value, faults, onChange }: LinesProps) {
  const id = useId();
  return (
    <div className="flex flex-col gap-1.5">
      <div>
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        <p id={`${id}-hint`} className="text-xs text-faint">
          {hint}
        </p>
      </div>
      <TextArea
        id={id}
        aria-describedby={`${id}-hint ${id}-faults`}
        aria-invalid={!!faults}
        placeholder={`Such as ${example}`}
        minRows={2}
        maxRows={12}
        spellCheck={false}
        autoCapitalize="off"
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className={`${BOX} resize-none py-2 aria-invalid:border-bad`}
      />
      <FaultList id={`${id}-faults`} faults={faults} />
    </div>
  );
}

type Folder = Policy["folders"][number];
type FoldersProps = { folders: Folder[]; faults?: string[]; onChange: (folders: Folder[]) => void };

export function Folders({ folders, faults, onChange }: FoldersProps) {
  const input = (folder: Folder, index: number, part: keyof Folder, placeholder: string) => (
    <input
      aria-label={`Folder ${index + 1}: ${part}`}
      placeholder={placeholder}
      required
      spellCheck={false}
      value={folder[part]}
      onChange={({ target }) => onChange(folders.with(index, { ...folder, [part]: target.value }))}
      className={`${BOX} h-9`}
    />
  );
  return (
    <div className="flex flex-col gap-1.5">
      <div>
        <p className="font-medium">Shared folders</p>
        <p className="text-xs text-faint">
          Folders on the server that every session can read, at /mnt/NAME. They make every session private.
        </p>
      </div>
      {folders.map((folder, index) => (
        <div key={index} className="grid grid-cols-[1fr_2fr_auto] items-center gap-2">
          {input(folder, index, "name", "Name")}
          {input(folder, index, "path", "Path on the server")}
          <IconButton
            label={`Remove folder ${index + 1}`}
            onClick={() => onChange(folders.toSpliced(index, 1))}
          >
            <X />
          </IconButton>
        </div>
      ))}
      <FaultList faults={faults} />
      <Button className="self-start" onClick={() => onChange([...folders, { name: "", path: "" }])}>
        <Plus /> Add folder
      </Button>
    </div>
  );
}

function FaultList({ id, faults }: { id?: string; faults?: string[] }) {
  return (
    <div id={id} className="text-xs wrap-anywhere text-bad empty:hidden">
      {faults?.map((fault) => (
        <p key={fault} role="alert">
          {fault}
        </p>
      ))}
    </div>
  );
}
