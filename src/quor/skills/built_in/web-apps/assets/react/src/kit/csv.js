import Papa from "papaparse";
import { use } from "react";

const loads = new Map();
const NUMBER = /^-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]?\d+)?$/i; // not codes such as 00501, nor long ids

/** The file's rows. Empty cells are null, and a column that holds only numbers is read as numbers. */
export function useCsv(url) {
  if (!loads.has(url)) loads.set(url, load(url));
  return use(loads.get(url));
}

async function load(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} could not be loaded (status ${response.status}).`);
  const { data, meta, errors } = Papa.parse(await response.text(), {
    header: true,
    delimiter: ",",
    skipEmptyLines: true,
  });
  if (errors.length) throw new Error(`${url}, row ${errors[0].row + 1}: ${errors[0].message}.`);
  for (const field of meta.fields) {
    const read = data.every((row) => !row[field] || NUMBER.test(row[field])) ? Number : String;
    for (const row of data) row[field] = row[field] ? read(row[field]) : null;
  }
  return data;
}

export const sum = (rows, key) => rows.reduce((total, row) => total + (row[key] ?? 0), 0);
export const unique = (rows, key) => [...new Set(rows.map((row) => row[key]))];
/** Pairs of a value and the rows that have it, in the order first seen. */
export const groups = (rows, key) => [...Map.groupBy(rows, (row) => row[key])];
