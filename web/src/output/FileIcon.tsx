import { kindOf } from "./kinds";

export function FileIcon({ path }: { path: string }) {
  const { icon: Icon, colour = "text-faint" } = kindOf(path);
  return <Icon className={colour} />;
}
