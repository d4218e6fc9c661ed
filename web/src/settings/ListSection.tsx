import type { UseQueryResult } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ComponentType, Fragment, type ReactNode, useState } from "react";
import { Button } from "@/ui/Button";
import { List } from "@/ui/List";
import { Loaded } from "@/ui/States";
import { Section } from "./Section";

type Props<T> = {
  title: string;
  lead: string;
  query: UseQueryResult<T[]>;
  row: (item: T) => ReactNode;
  empty?: ReactNode;
  addLabel: string;
  AddDialog: ComponentType<{ onClose: () => void }>;
};

/** A section that lists things, with a button that adds one. */
export function ListSection<T extends { id: string }>(props: Props<T>) {
  const { title, lead, query, row, empty, addLabel, AddDialog } = props;
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title={title}
      lead={lead}
      action={
        <Button onClick={() => setAdding(true)}>
          <Plus /> {addLabel}
        </Button>
      }
    >
      <Loaded query={query}>
        {(all) =>
          all.length ? (
            <List>
              {all.map((item) => (
                <Fragment key={item.id}>{row(item)}</Fragment>
              ))}
            </List>
          ) : (
            <div className="rounded-lg border">{empty}</div>
          )
        }
      </Loaded>
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}
