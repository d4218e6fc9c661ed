import {
  Files,
  GitBranch,
  Globe,
  HardDrive,
  Hash,
  type LucideIcon,
  NotebookText,
  Server,
} from "lucide-react";
import type { Source } from "./queries";

type Kind = {
  title: string;
  icon: LucideIcon;
  about: string;
  /** How the original's own permissions bear on who sees it here. */
  sharing?: string;
};

export const KINDS: Record<Source["kind"], Kind> = {
  uploads: { title: "Uploads", icon: Files, about: "Files from your computer" },
  folder: { title: "Server folder", icon: Server, about: "A folder on the machine that runs Quor" },
  git: { title: "Git repository", icon: GitBranch, about: "The documents and code of a branch" },
  website: { title: "Website", icon: Globe, about: "A page and those beneath it" },
  "google-drive": {
    title: "Google Drive",
    icon: HardDrive,
    about: "Documents, sheets, slides and files",
    sharing: "Drive’s sharing carries over: of these people, each finds only the files shared with them.",
  },
  slack: {
    title: "Slack",
    icon: Hash,
    about: "Channels and their threads",
    sharing: "Private channels stay private: of these people, only a channel’s members find it.",
  },
  notion: {
    title: "Notion",
    icon: NotebookText,
    about: "Pages and databases",
    sharing: "Notion’s own sharing does not carry over: these people find every page of this source.",
  },
};

export const FORMATS = "PDF, Word, PowerPoint, Excel, HTML, Markdown or text, or a ZIP of them";
