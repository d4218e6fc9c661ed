/** A group's or a person's switch, as the value of a control. */
export const POSITIONS: Record<string, boolean | null> = { unset: null, on: true, off: false };

export const positionOf = (on: boolean | null) => (on === null ? "unset" : on ? "on" : "off");
