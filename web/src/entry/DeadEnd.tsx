import { Link } from "wouter";
import { Button } from "@/ui/Button";
import { Problem } from "@/ui/States";
import { EntryFrame } from "./EntryFrame";

export function DeadEnd({ title, error, back = "/" }: { title: string; error: Error; back?: string }) {
  return (
    <EntryFrame title={title} lead="Nothing has changed.">
      <div className="flex flex-col gap-4">
        <Problem error={error} />
        <Button asChild className="h-9">
          <Link href={back} replace>
            Back to Quor Sandbox
          </Link>
        </Button>
      </div>
    </EntryFrame>
  );
}
