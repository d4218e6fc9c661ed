import type { Schemas } from "@/api/types";
import { counted, formatSize } from "@/text/quantities";

type Limits = Schemas["UploadLimits"];

export const describeLimits = ({ size, count, total }: Limits) =>
  `Up to ${formatSize(size)} a file, ${counted(count, "file")} and ${formatSize(total)} a session`;

/** Why the server would refuse the file, given the sizes of those already attached. It saves a long upload. */
export function refusal({ name, size }: { name: string; size: number }, earlier: number[], limits: Limits) {
  if (size > limits.size) {
    return `${name} is larger than the limit of ${formatSize(limits.size)} for a file. Compress or split it.`;
  }
  if (earlier.length >= limits.count) {
    return `${name} would pass the limit of ${counted(limits.count, "file")} for a session. Put several in a ZIP.`;
  }
  if (earlier.reduce((sum, each) => sum + each, size) > limits.total) {
    return `${name} would pass the limit of ${formatSize(limits.total)} for a session. Put it in the Library.`;
  }
}
