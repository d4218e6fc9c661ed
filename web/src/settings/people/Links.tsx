import type { Schemas } from "@/api/types";
import { Button, CopyButton } from "@/ui/Button";
import { Actions, Dialog } from "@/ui/Dialog";
import { Notice } from "@/ui/States";

type Props = { title: string; life: string; links: Schemas["Link"][]; onClose: () => void };

/** One-time links, which the server cannot show again. */
export function Links({ title, life, links, onClose }: Props) {
  const problem = links.find((each) => each.problem)?.problem;
  const one = links.length === 1;
  const unsent = links.some((each) => each.emailed) ? "those that were not emailed" : "these links";
  const pass = `Pass on ${one ? "this link" : unsent} yourself.`;
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="flex flex-col gap-3">
        <p className="text-muted">
          {links.every((each) => each.emailed) ? "Sent by email." : pass} {one ? "It" : "Each"} works once,
          within {life}, and is not shown again.
        </p>
        {problem && <Notice>{problem}</Notice>}
        <ul className="divide-y rounded-lg border">
          {links.map(({ email, url, emailed }) => (
            <li key={email} className="flex items-center gap-2 py-2 pr-2 pl-3">
              <div className="min-w-0 flex-1">
                <p className="truncate font-medium">
                  {email} {emailed && <span className="font-normal text-faint">· emailed</span>}
                </p>
                <code className="block text-xs break-all text-muted select-all">{url}</code>
              </div>
              <CopyButton text={url} label={`Copy the link for ${email}`} />
            </li>
          ))}
        </ul>
        <Actions>
          <Button look="primary" onClick={onClose}>
            Done
          </Button>
        </Actions>
      </div>
    </Dialog>
  );
}
