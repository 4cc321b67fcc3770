// Default values. The file holds them as JSON where they read as JSON, and as text where they do not.
import { Choice, Text } from "./fields.jsx";

const BOOLEANS = { "": "None", true: "Yes", false: "No" };
const SHAPES = {
  number: ["12.5", (value) => typeof value === "number"],
  integer: ["12", Number.isInteger],
  list: ['["a", "b"]', Array.isArray],
  object: ['{"name": "Ada"}', (value) => value?.constructor === Object],
};

/** The value of some JSON, or undefined if it is not JSON. */
export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** For a value that is text, and must stay so even when it is "123" or "true". */
export function asText({ value, set }) {
  return {
    value: typeof parsed(value) === "string" ? parsed(value) : value,
    set: (text) => set(parsed(text) === undefined ? text : JSON.stringify(text)),
  };
}

export function DefaultValue({ type, bind }) {
  if (type === "boolean") return <Choice label="Default" options={BOOLEANS} bind={bind} />;
  if (type === "date") return <Text label="Default" type="date" bind={bind} />;
  const [example, fits] = SHAPES[type] ?? [];
  const refuse = (text) => (text && fits && !fits(parsed(text)) ? `Write it like ${example}.` : null);
  const typed = type === "string" ? asText(bind) : bind;
  return <Text key={type} label="Default" {...{ example, refuse }} bind={typed} />;
}
