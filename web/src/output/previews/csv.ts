import Papa from "papaparse";

export type Sheet = { notes: string[]; header: string[]; rows: string[][] };

// The comma comes last, so that a tie caused by decimal commas goes against it.
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE = 100;

const parse = (text: string, delimiter: string, preview = 0) =>
  Papa.parse<string[]>(text, { delimiter, preview, skipEmptyLines: "greedy" }).data;

/** The commonest number of cells in a row, and how many rows have it. */
function shapeOf(rows: string[][]) {
  const counts = new Map<number, number>();
  for (const { length } of rows) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [width, count] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [0, 0];
  return { width, count: width > 1 ? count : 0 };
}

/** Papa Parse's own guess is misled by a title above the header, so each delimiter is tried in full. */
function delimiterOf(text: string) {
  const fits = DELIMITERS.map((each) => shapeOf(parse(text, each, SAMPLE)).count);
  return Math.max(...fits) ? (DELIMITERS[fits.indexOf(Math.max(...fits))] as string) : "\t";
}

/** Lines above the header become notes. Cells stay as they were written. */
export function readSheet(file: string): Sheet {
  const [, named, text = ""] = /^\ufeff?(?:sep=(.)\n)?(.*)$/s.exec(file.replace(/\r\n?/g, "\n")) ?? [];
  const delimiter = named ?? delimiterOf(text);
  const all = parse(text, delimiter);
  const { width } = shapeOf(all.slice(0, SAMPLE));
  const isTitle = (row: string[]) =>
    width > 1 && (row.slice(1).every((cell) => !cell.trim()) || row.length < width - 1);
  const start = Math.max(
    0,
    all.findIndex((row) => !isTitle(row)),
  );
  const [header = [], ...rows] = all.slice(start);
  return { notes: all.slice(0, start).map((row) => row.filter(Boolean).join(delimiter)), header, rows };
}
