import { createContext, use, useState } from "react";
import type { Approval } from "@/api/types";
import type { TurnAction } from "@/turns/TurnDialog";

/** What a row of the transcript can ask of the page. */
export type Conversation = {
  send: (text: string) => void;
  openSubagent: (id: string) => void;
  /** Its dialog belongs to the page, since the row that asks may be gone before it closes. */
  actOnTurn: (action: TurnAction) => void;
  underWay: boolean;
  hasRepository: boolean;
  /** In a fork, what happened before this moment happened in another session. */
  forkedAt: string | null;
  /** Those that wait for an answer. */
  approvals: Approval[];
  /** The turn can do nothing until one is answered. */
  blocked: boolean;
  /** Kept here because a row that scrolls out of sight is unmounted. */
  expanded: Map<number, boolean>;
};

export const ConversationContext = createContext<Conversation | null>(null);
export const useConversation = () => use(ConversationContext) as Conversation;

/** Follows `byDefault` until the user decides. */
export function useExpanded(key: number, byDefault = false) {
  const { expanded } = useConversation();
  const [chosen, setChosen] = useState(expanded.get(key));
  const open = chosen ?? byDefault;
  const toggle = () => {
    expanded.set(key, !open);
    setChosen(!open);
  };
  return { open, toggle };
}
