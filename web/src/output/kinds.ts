import {
  AppWindow,
  File,
  FileArchive,
  FileCode,
  FileImage,
  FileSpreadsheet,
  FileText,
  type LucideIcon,
  Presentation,
  ScrollText,
} from "lucide-react";
import type { Artifact } from "@/api/types";
import { extensionOf } from "./paths";

type Preview = "text" | "markdown" | "table" | "picture" | "pages" | "workbook";
type Kind = { name: string; icon: LucideIcon; preview: Preview; colour?: string };

const KINDS: [string, Kind][] = [
  ["md markdown", { name: "Markdown", icon: FileText, preview: "markdown", colour: "text-accent" }],
  ["csv tsv", { name: "Table", icon: FileSpreadsheet, preview: "table", colour: "text-good" }],
  [
    "png jpg jpeg gif webp bmp tif tiff svg",
    { name: "Image", icon: FileImage, preview: "picture", colour: "text-keyword" },
  ],
  ["pdf", { name: "PDF", icon: FileText, preview: "pages", colour: "text-bad" }],
  ["docx doc odt", { name: "Document", icon: FileText, preview: "pages", colour: "text-accent" }],
  ["pptx ppt odp", { name: "Slides", icon: Presentation, preview: "pages", colour: "text-warn" }],
  [
    "xlsx xlsm xls ods",
    { name: "Workbook", icon: FileSpreadsheet, preview: "workbook", colour: "text-good" },
  ],
  ["zip gz tgz tar xz", { name: "Archive", icon: FileArchive, preview: "text" }],
  ["txt log", { name: "Text", icon: FileText, preview: "text" }],
  [
    "py js jsx ts tsx html css json yaml yml toml xml sh sql r go rs java c h cpp rb",
    { name: "Code", icon: FileCode, preview: "text", colour: "text-literal" },
  ],
];
const BY_EXTENSION = new Map(
  KINDS.flatMap(([endings, kind]) => endings.split(" ").map((each) => [each, kind])),
);

const WHOLES: Partial<Record<Artifact["kind"], Kind>> = {
  app: { name: "Web app", icon: AppWindow, preview: "text", colour: "text-literal" },
  skill: { name: "Skill", icon: ScrollText, preview: "markdown", colour: "text-keyword" },
};

/** Anything unknown is tried as text; the server says if it is not. */
export const kindOf = (path: string, kind: Artifact["kind"] = "file"): Kind =>
  WHOLES[kind] ?? BY_EXTENSION.get(extensionOf(path)) ?? { name: "File", icon: File, preview: "text" };

export function describeKind(path: string, kind: Artifact["kind"] = "file") {
  if (kind !== "file") return kindOf(path, kind).name;
  const [{ name }, extension] = [kindOf(path), extensionOf(path).toUpperCase()];
  return !extension || ["PDF", "Markdown"].includes(name) ? name : `${name} · ${extension}`;
}
