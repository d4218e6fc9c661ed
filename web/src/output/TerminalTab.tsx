import { TerminalArea } from "@/terminal/TerminalArea";
import { useWorkspace } from "./workspace";

export function TerminalTab() {
  return <TerminalArea place={{ kind: "session", id: useWorkspace().session, name: "" }} />;
}
