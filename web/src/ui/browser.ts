import { useEffect, useRef, useState, useSyncExternalStore } from "react";

function onChange(notify: () => void) {
  const events = ["visibilitychange", "focus", "blur", "resize"];
  for (const name of events) addEventListener(name, notify);
  return () => {
    for (const name of events) removeEventListener(name, notify);
  };
}

export const isWatched = () => !document.hidden && document.hasFocus();
export const useVisible = () => useSyncExternalStore(onChange, () => !document.hidden);
export const useWatched = () => useSyncExternalStore(onChange, isWatched);
export const useWiderThan = (pixels: number) => useSyncExternalStore(onChange, () => innerWidth >= pixels);
export const isTouch = () => matchMedia("(pointer: coarse)").matches;
export const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** The value once it has stopped changing. */
export function useSettled<T>(value: T, milliseconds: number) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

/** What was clicked to get `where` is often gone, and the keyboard would start again from the top of the page. */
export function useKeptFocus(where: string) {
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const focused = document.activeElement;
    if (where && (focused === document.body || focused?.closest("[inert]"))) panel.current?.focus();
  }, [where]);
  return panel;
}

/** `keys` is a key, after `mod+` (Ctrl or ⌘) and `shift+`. An open dialog or menu keeps the keyboard. */
export function useShortcut(keys: string, act: () => void) {
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const held = (event.ctrlKey || event.metaKey ? "mod+" : "") + (event.shiftKey ? "shift+" : "");
      if (held + event.key?.toLowerCase() !== keys || event.defaultPrevented) return;
      if (event.repeat || event.isComposing || document.querySelector("[role=dialog], [role=menu]")) return;
      event.preventDefault();
      act();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [keys, act]);
}
