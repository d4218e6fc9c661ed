import { AppWindow, Camera, Globe, Keyboard, MousePointerClick, Search } from "lucide-react";
import type { CallRow } from "../view";
import { Pane } from "./Pane";
import { argument, type Tool } from "./tool";

/** What came from the web stays text: nothing in it is a link or is loaded. */
function Exchange({ row }: { row: CallRow }) {
  const asked = ["url", "query", "text"].map((name) => argument(row, name)).find(Boolean);
  return [asked, row.result?.text].map(
    (text, index) =>
      text && (
        <Pane key={index}>
          <span className={`wrap-anywhere whitespace-pre-wrap ${index ? "text-muted" : ""}`}>{text}</span>
        </Pane>
      ),
  );
}

export const WEB_FETCH: Tool = {
  icon: Globe,
  verbs: ["Fetching", "Fetched", "Tried to fetch"],
  subject(row) {
    const { page } = row.call.arguments;
    return argument(row, "url") + (typeof page === "number" && page > 1 ? ` (part ${page})` : "");
  },
  code: true,
  Body: Exchange,
};

export const WEB_SEARCH: Tool = {
  icon: Search,
  verbs: ["Searching the web", "Searched the web", "Tried to search"],
  subject: "query",
  Body: Exchange,
};

/** A result begins with the page's title and address. */
const pageOf = ({ result }: CallRow) => (result?.status === "ok" && result.text.split("\n", 1)[0]) || "";
const elementOf = (row: CallRow) => argument(row, "label") || argument(row, "ref");
const entryOf = (row: CallRow) => `“${argument(row, "text")}” in ${elementOf(row)}`;

const BROWSING: Tool = {
  icon: AppWindow,
  verbs: ["Browsing", "Browsed", "Tried to browse"],
  subject: pageOf,
  Body: Exchange,
};
const ACTIONS = new Map<string, Partial<Tool>>([
  ["open", { verbs: ["Opening", "Opened", "Tried to open"], subject: "url", code: true }],
  ["read", { verbs: ["Reading the page", "Read the page", "Tried to read the page"] }],
  [
    "click",
    { icon: MousePointerClick, verbs: ["Clicking", "Clicked", "Tried to click"], subject: elementOf },
  ],
  ["type", { icon: Keyboard, verbs: ["Typing", "Typed", "Tried to type"], subject: entryOf }],
  ["press", { icon: Keyboard, verbs: ["Pressing", "Pressed", "Tried to press"], subject: "text" }],
  ["select", { icon: MousePointerClick, verbs: ["Choosing", "Chose", "Tried to choose"], subject: entryOf }],
  ["back", { verbs: ["Going back", "Went back", "Tried to go back"] }],
  [
    "screenshot",
    { icon: Camera, verbs: ["Taking a screenshot", "Took a screenshot", "Tried to take a screenshot"] },
  ],
  [
    "close",
    { verbs: ["Closing the browser", "Closed the browser", "Tried to close the browser"], subject: () => "" },
  ],
]);

export const browserTool = (row: CallRow): Tool => ({ ...BROWSING, ...ACTIONS.get(argument(row, "action")) });
