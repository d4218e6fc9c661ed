import type { Artifact } from "@/api/types";
import { kindOf } from "./kinds";

export function FileIcon({ path, kind }: { path: string; kind?: Artifact["kind"] }) {
  const { icon: Icon, colour = "text-faint" } = kindOf(path, kind);
  return <Icon className={colour} />;
}
