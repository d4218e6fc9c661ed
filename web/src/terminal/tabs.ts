import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { cache } from "@/api/cache";
import type { User } from "@/api/types";
import { listTerminals, type TerminalPlace } from "./places";

/** `terminal` is null until its shell has started. `number` tells one place's tabs apart. */
export type Tab = { key: string; place: TerminalPlace; number: number; terminal: string | null };
/** `selections` counts them, so that choosing the active tab again gives it the keyboard too. */
type Area = { tabs: Tab[]; active?: string; selections?: number };

const EMPTY: Area = { tabs: [] };

/** Kept across a reload, so that a tab whose shell has gone meanwhile can say so. */
const useAreas = create(
  persist<Record<string, Area | undefined>>(() => ({}), {
    name: "quor.terminals",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

/** Directories share one row of tabs, and each session has its own. */
function areaOf(place: TerminalPlace | null) {
  return `${cache.getQueryData<User>(["me"])?.id} ${place?.kind === "session" ? place.id : "directories"}`;
}

export const useArea = (place: TerminalPlace | null) => useAreas((areas) => areas[areaOf(place)] ?? EMPTY);
const read = (place: TerminalPlace) => useAreas.getState()[areaOf(place)] ?? EMPTY;
const tabsOf = (place: TerminalPlace) => read(place).tabs.filter((tab) => tab.place.id === place.id);

function change(place: TerminalPlace, changes: Partial<Area>) {
  useAreas.setState({ [areaOf(place)]: { ...read(place), ...changes } });
}

export function select({ key, place }: Tab) {
  change(place, { active: key, selections: (read(place).selections ?? 0) + 1 });
}

export function addTab(place: TerminalPlace, terminal: string | null = null) {
  const number = Math.max(0, ...tabsOf(place).map((tab) => tab.number)) + 1;
  const tab = { key: `${place.id}-${number}`, place, number, terminal };
  change(place, { tabs: [...read(place).tabs, tab] });
  return tab;
}

export function updateTab({ key, place }: Tab, changes: Partial<Tab>) {
  change(place, { tabs: read(place).tabs.map((tab) => (tab.key === key ? { ...tab, ...changes } : tab)) });
}

export function removeTab({ key, place }: Tab) {
  const { tabs, active } = read(place);
  const left = tabs.filter((tab) => tab.key !== key);
  const neighbour = left[Math.max(0, tabs.findIndex((tab) => tab.key === key) - 1)];
  change(place, { tabs: left, active: active === key ? neighbour?.key : active });
}

/** Switches to a place's tab, or opens one. Shells that were started elsewhere get tabs too. */
export async function showPlace(place: TerminalPlace) {
  const switchTo = () => {
    const tabs = tabsOf(place);
    select(tabs.find((tab) => tab.key === read(place).active) ?? tabs[0] ?? addTab(place));
  };
  const known = tabsOf(place).length > 0;
  if (known) switchTo();
  const alive = await listTerminals(place).catch(() => []); // the tab meets the same failure, and shows it
  const shown = tabsOf(place).map((tab) => tab.terminal);
  if (!shown.includes(null)) for (const id of alive) if (!shown.includes(id)) addTab(place, id);
  if (!known) switchTo();
}
