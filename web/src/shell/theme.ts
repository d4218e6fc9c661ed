import { Monitor, Moon, Sun } from "lucide-react";
import { create } from "zustand";

export const THEMES = [
  { id: "system", name: "System", icon: Monitor },
  { id: "light", name: "Light", icon: Sun },
  { id: "dark", name: "Dark", icon: Moon },
];

export const useTheme = create(() => document.documentElement.dataset.theme ?? "system");

/** public/theme.js reads it back at the next load. */
export function setTheme(theme: string) {
  localStorage.setItem("quor.theme", theme);
  document.documentElement.dataset.theme = theme;
  useTheme.setState(theme, true);
}
