import { useSearch } from "wouter/use-browser-location";
import { PageHeader } from "@/shell/Page";
import { KNOWLEDGE, passageIn } from "./links";
import { Reader, useDocument } from "./Reader";

export default function DocumentPage({ id }: { id: string }) {
  const found = useDocument(id);
  const passage = passageIn(useSearch());
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <PageHeader title={found.title} under={KNOWLEDGE} />
      <Reader cited={{ id, passage }} found={found} />
    </div>
  );
}
