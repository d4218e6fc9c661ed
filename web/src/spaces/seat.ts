import { useQuery } from "@tanstack/react-query";
import { createContext, use, useEffect, useMemo } from "react";
import type { Session } from "@/api/types";
import { useUser } from "@/entry/account";
import { chooseSpace, membersQuery, PERSONAL, type Space, useSpaceOf } from "./queries";

/** Where the user stands in the session on screen. */
export type Seat = {
  space?: Space;
  shared: boolean;
  /** They are a viewer. */
  readOnly: boolean;
  /** The name of whoever the session acts for, if that is not the user. */
  other?: string;
  nameOf: (id: string | null | undefined) => string;
};

export const ALONE: Seat = { shared: false, readOnly: false, nameOf: () => "" };
export const SeatContext = createContext(ALONE);
export const useSeat = () => use(SeatContext);

/** For the session's page, which also brings its space into the sidebar. */
export function useSeatIn(session: Session): Seat {
  const { space_id, sender_id } = session;
  const me = useUser().id;
  const space = useSpaceOf(session);
  const members = useQuery({ ...membersQuery(space_id ?? PERSONAL), enabled: !!space_id }).data;
  useEffect(() => void chooseSpace(space_id ?? PERSONAL), [space_id]);
  return useMemo(() => {
    const nameOf: Seat["nameOf"] = (id) => members?.find((each) => each.id === id)?.name ?? "Somebody else";
    const other = space_id && sender_id !== me ? nameOf(sender_id) : undefined;
    return { space, shared: !!space_id, readOnly: space?.role === "viewer", other, nameOf };
  }, [space, space_id, sender_id, me, members]);
}
