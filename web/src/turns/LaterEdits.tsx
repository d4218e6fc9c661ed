import { Choice } from "@/ui/Form";

export type Ruling = "keep" | "overwrite";
type Props = { chosen: Ruling | undefined; onChoose: (ruling: Ruling) => void; overwriting: string };

/** Neither is preselected: the edits may be somebody else's work. */
export function LaterEdits({ chosen, onChoose, overwriting }: Props) {
  const choice = (ruling: Ruling) =>
    ({ type: "radio", name: "edits", checked: chosen === ruling, onChange: () => onChoose(ruling) }) as const;
  return (
    <div role="radiogroup" aria-label="Later edits" className="divide-y rounded-lg border">
      <Choice {...choice("keep")} title="Keep the later edits" meaning="Those files stay as they are now." />
      <Choice {...choice("overwrite")} title="Overwrite the later edits" meaning={overwriting} />
    </div>
  );
}
