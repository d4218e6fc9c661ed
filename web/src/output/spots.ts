/** A part of a file that a preview can turn to. All count from 1. */
export type Spot = { page?: number; cell?: { sheet: string; row: number; column: number } };

/** From a finding's place, such as "slide 3" or "'Q1 sales'!B4". */
export function spotOf(place = ""): Spot | undefined {
  const [, page] = /^(?:slide|page) ([1-9]\d*)$/.exec(place) ?? [];
  if (page) return { page: Number(page) };
  const [, name, letters, row] = /^(.+)!([A-Z]{1,3})([1-9]\d*)$/.exec(place) ?? [];
  if (!name || !letters) return undefined;
  const sheet = name.startsWith("'") ? name.slice(1, -1).replaceAll("''", "'") : name;
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { cell: { sheet, row: Number(row), column } };
}

export const columnName = (column: number): string =>
  column ? columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26)) : "";
