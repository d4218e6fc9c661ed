import type { Approval } from "@/api/types";
import type { TitleOf } from "@/apps/queries";

/** What "for this session" covers. A host's port is said only where it is not that of HTTPS. */
export function describeScope(scope: string, titleOf: TitleOf) {
  const [kind, name = ""] = scope.split(" ");
  if (kind === "host") return name.replace(/:443$/, "");
  if (kind === "action")
    return `${scope.includes(", ") ? "these actions" : "this action"} in ${titleOf(name.replace(/:$/, ""))}`;
  if (name === "bash") return "all commands";
  if (name === "write_file") return "writing files";
  if (name === "edit_file") return "editing files";
  return name === "browser" ? "the browser" : name;
}

export const OUTCOMES: Record<NonNullable<Approval["decision"]>, string> = {
  once: "Allowed once",
  session: "Allowed for this session",
  web: "Allowed the public web",
  reject: "Rejected",
  expired: "No longer needed",
};
