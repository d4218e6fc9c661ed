import { useMutation } from "@tanstack/react-query";
import { SquareTerminal } from "lucide-react";
import { answer, api, inSession } from "@/api/client";
import { refreshSession } from "@/sessions/queries";
import { useSeat } from "@/spaces/seat";
import { TerminalArea } from "@/terminal/TerminalArea";
import { Button } from "@/ui/Button";
import { Empty } from "@/ui/States";
import { useWorkspace } from "./workspace";

export function TerminalTab() {
  const { session } = useWorkspace();
  const { other } = useSeat();
  const take = useMutation({
    mutationFn: () =>
      answer(
        api.POST("/api/sessions/{session_id}/terminals", {
          ...inSession(session),
          body: { rows: 24, columns: 80 },
        }),
      ),
    onSettled: () => refreshSession(session),
  });
  if (!other) return <TerminalArea place={{ kind: "session", id: session, name: "" }} />;
  return (
    <Empty
      icon={SquareTerminal}
      title={`This sandbox acts for ${other}`}
      action={
        <Button busy={take.isPending} onClick={() => take.mutate()}>
          Take over and open a terminal
        </Button>
      }
    >
      Taking over restarts it with your access. The files stay; their terminals and background jobs end.
    </Empty>
  );
}
