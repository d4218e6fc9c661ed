import { type ReactNode, useState } from "react";
import { Choice, SearchField } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { Paging } from "../Paging";
import { type Member, useMembers, type Wanted } from "./queries";

type Props = {
  legend: ReactNode;
  type: "radio" | "checkbox";
  among?: Wanted;
  chosen: string[];
  /** A word beside the address. */
  note?: (member: Member) => string | false | undefined;
  unfit?: (member: Member) => boolean;
  onChange: (chosen: string[]) => void;
  children?: ReactNode;
};

/** The server searches and pages, so it is as quick with thousands. */
export function MemberChoices({ legend, type, among, chosen, note, unfit, onChange, children }: Props) {
  const [search, setSearch] = useState("");
  const { query, paging } = useMembers({ ...among, search, limit: 25 });
  const others = (id: string) => (type === "radio" ? [] : chosen.filter((each) => each !== id));
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">{legend}</legend>
      <div className="flex gap-2">
        <SearchField
          label="Search members"
          className="min-w-0 flex-1"
          maxLength={200}
          value={search}
          onSearch={setSearch}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        {children}
      </div>
      <div key={paging.offset} className="max-h-60 divide-y overflow-y-auto rounded-lg border">
        <Loaded query={query}>
          {({ members }) =>
            members.length ? (
              members.map((member) => (
                <Choice
                  key={member.id}
                  type={type}
                  name="members"
                  title={member.name}
                  meaning={[member.email, !member.active && "deactivated", note?.(member)]
                    .filter(Boolean)
                    .join(" · ")}
                  checked={chosen.includes(member.id)}
                  disabled={unfit?.(member)}
                  onChange={(on) => onChange([...others(member.id), ...(on ? [member.id] : [])])}
                />
              ))
            ) : (
              <p className="px-3.5 py-2.5 text-muted">Nobody matches.</p>
            )
          }
        </Loaded>
      </div>
      <Paging {...paging} />
    </fieldset>
  );
}
