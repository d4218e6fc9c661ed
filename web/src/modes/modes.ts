import { useQuery } from "@tanstack/react-query";
import { Globe, GlobeLock, Hand, type LucideIcon, Moon, Package, WifiOff, Zap } from "lucide-react";
import { answer, api } from "@/api/client";
import type { SessionDetail } from "@/api/types";

export type PermissionMode = SessionDetail["permission_mode"];
export type NetworkMode = SessionDetail["network"];
export type Mode = { name: string; meaning: string; icon: LucideIcon };

export const PERMISSION_MODES: Record<PermissionMode, Mode> = {
  ask: { name: "Ask", meaning: "Asks before each command and each change to a file", icon: Hand },
  auto: { name: "Auto", meaning: "Free inside the sandbox; may ask before data leaves it", icon: Zap },
  unattended: { name: "Unattended", meaning: "Never waits: what would need approval is denied", icon: Moon },
};

/** From the narrowest to the widest. */
export const NETWORK_MODES: Record<NetworkMode, Mode> = {
  off: { name: "Off", meaning: "Reaches nothing", icon: WifiOff },
  packages: { name: "Packages", meaning: "Only downloads from package registries", icon: Package },
  guarded: {
    name: "Guarded",
    meaning: "The public web; asks once it has read private data",
    icon: GlobeLock,
  },
  open: { name: "Open", meaning: "Every public address, without asking", icon: Globe },
};

const ORDER = Object.keys(NETWORK_MODES);
export const isWider = (mode: NetworkMode, than: NetworkMode) => ORDER.indexOf(mode) > ORDER.indexOf(than);

/** The organization's mode, which is the widest that a session can have. */
export const useWidestNetwork = () =>
  useQuery({ queryKey: ["network"], queryFn: () => answer(api.GET("/api/network")) }).data?.mode;
