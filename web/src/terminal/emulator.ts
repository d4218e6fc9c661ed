import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { useTheme } from "@/shell/theme";

const FONT = '"JetBrains Mono Variable", ui-monospace, monospace';
const FONT_SIZE = 13;
const HUES = {
  Red: "bad",
  Green: "good",
  Yellow: "warn",
  Blue: "accent",
  Magenta: "keyword",
  Cyan: "literal",
};

/** Cells are measured once, so the font has to be there first. */
export const fontLoaded = document.fonts.load(`${FONT_SIZE}px ${FONT}`).catch(() => {});

/** The page's tokens, which only the browser can resolve. */
function themeAt(element: HTMLElement): ITheme {
  const colour = (token: string) => {
    element.style.color = `var(--color-${token})`;
    return getComputedStyle(element).color;
  };
  const hues = Object.entries(HUES).flatMap(([hue, token]) => [
    [hue.toLowerCase(), colour(token)],
    [`bright${hue}`, colour(token)],
  ]);
  return {
    ...Object.fromEntries(hues),
    brightBlack: colour("faint"),
    selectionBackground: colour("accent"), // xterm.js thins it
    background: colour("surface"),
    cursorAccent: colour("surface"),
    cursor: colour("ink"),
    foreground: colour("ink"),
  };
}

/** vim takes the second screen. top, and less under git, only take the cursor keys. */
const runsProgram = (screen: Terminal) =>
  screen.buffer.active.type === "alternate" || screen.modes.applicationCursorKeysMode;

/** An xterm.js that fills `element` and follows the theme. Output can reach no clipboard and open no link. */
export function openScreen(element: HTMLElement) {
  const screen = new Terminal({
    fontFamily: FONT,
    fontSize: FONT_SIZE,
    lineHeight: 1.15,
    scrollback: 10_000,
    minimumContrastRatio: 4.5,
    theme: themeAt(element),
    linkHandler: { activate() {} },
  });
  const fit = new FitAddon();
  screen.loadAddon(fit);
  screen.open(element);
  fit.fit();
  screen.onWriteParsed(() => element.toggleAttribute("data-takes-escape", runsProgram(screen)));
  screen.attachCustomKeyEventHandler((event) => {
    if (event.key === "Tab" && event.shiftKey) return runsProgram(screen); // the keyboard's way out
    if (!(event.key === "c" && event.ctrlKey && screen.hasSelection())) return true;
    setTimeout(() => screen.clearSelection()); // the browser copies it, and the next Ctrl-C interrupts
    return false;
  });

  const observer = new ResizeObserver(() => element.clientHeight && fit.fit());
  observer.observe(element);
  const repaint = () => {
    screen.options.theme = themeAt(element);
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", repaint);
  const unsubscribe = useTheme.subscribe(repaint);
  function close() {
    unsubscribe();
    system.removeEventListener("change", repaint);
    observer.disconnect();
    screen.dispose();
  }
  return { screen, close };
}
