// Shows the JSON values of a field's attributes as a person would type them.
import { entriesIn } from "../model/elements.js";
import { parsed } from "../properties/defaults.jsx";

const asWords = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const isLabelled = (entry) => String(Object.keys(entry ?? {}).sort()) === "label,value";
const shown = (entry) =>
  isLabelled(entry) ? `${asWords(entry.value)} | ${asWords(entry.label)}` : asWords(entry);

function choiceOf(line) {
  const [, value, label] = line.match(/^([^|]+?)\s*\|\s*(.+)$/) ?? [];
  if (!label) return line;
  const number = Number(value);
  return { value: Number.isFinite(number) && String(number) === value ? number : value, label };
}

/** A list of choices, edited as one entry a line. Entries that stay keep their type. */
export function asLines({ value, set }) {
  const list = parsed(value ?? "[]");
  const entries = list === undefined ? entriesIn(value, ",") : [list].flat();
  const write = (text) => {
    const kept = (line) => entries.find((entry) => shown(entry) === line);
    const wanted = entriesIn(text, "\n").map((line) => kept(line) ?? choiceOf(line));
    set(wanted.length ? JSON.stringify(wanted) : "");
  };
  return { value: entries.map(shown).join("\n"), set: write };
}

/** One name, or a list of them with commas between. An expression stays as it is. */
export function asNames({ value, set }) {
  const names = parsed(value);
  const write = (text) => {
    const wanted = entriesIn(text, ",");
    set(text.startsWith("=") ? text : wanted.length > 1 ? JSON.stringify(wanted) : wanted[0]);
  };
  return { value: Array.isArray(names) ? names.join(", ") : value, set: write };
}
