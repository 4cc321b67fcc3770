import { useState } from "preact/hooks";
import { entriesIn, slug, titleOf } from "../model/elements.js";
import { Values } from "../values.jsx";
import { Button } from "../widgets.jsx";
import { RowFields } from "./declared.jsx";
import { asText, parsed } from "./defaults.jsx";
import { Expression } from "./expression.jsx";
import { Choice, Group, Rows, Text } from "./fields.jsx";

const TYPES = {
  "": "Text",
  long_text: "Long text",
  number: "Number",
  boolean: "Yes or no",
  date: "Date",
  choice: "Choice",
};

const asWords = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const isLabelled = (entry) => String(Object.keys(entry ?? {}).sort()) === "label,value";
const shown = (entry) =>
  isLabelled(entry) ? `${asWords(entry.value)} | ${asWords(entry.label)}` : asWords(entry);

function entryOf(line) {
  const [, value, label] = line.match(/^([^|]+?)\s*\|\s*(.+)$/) ?? [];
  if (!label) return line;
  const number = Number(value);
  return { value: Number.isFinite(number) && String(number) === value ? number : value, label };
}

/** A JSON list, edited as one entry a line. Entries that stay keep their type. */
function lines({ value, set }) {
  const list = parsed(value ?? "[]");
  const entries = [list === undefined ? value : list].flat();
  const write = (text) => {
    const kept = (line) => entries.find((entry) => shown(entry) === line);
    const wanted = entriesIn(text, "\n").map((line) => kept(line) ?? entryOf(line));
    set(wanted.length ? JSON.stringify(wanted) : "");
  };
  return { entries, value: entries.map(shown).join("\n"), set: write };
}

function FormField({ field }) {
  const [fresh] = useState(!field.get("name"));
  const type = field.get("type") === "text" ? "" : field.get("type");
  const isText = !type || type === "long_text";
  const setType = (next) =>
    field.update({ type: next || undefined, min: undefined, max: undefined, choices: undefined });
  // Until a variable is typed, it follows the label.
  const { name, label = "" } = field.find();
  const follows = fresh && (!name || name === slug(label));
  const relabel = (text) => field.update({ label: text || undefined, ...(follows && { name: slug(text) }) });
  const initial = field.attribute("default");
  return (
    <>
      <Text label="Label" example="What the person sees" bind={{ value: label, set: relabel }} />
      <div class="pair">
        <Text label="Variable" class="mono" bind={field.attribute("name")} />
        <Choice label="Type" options={TYPES} bind={{ value: type, set: setType }} />
      </div>
      {type === "choice" && (
        <Text
          label="Choices"
          lines={3}
          help="One on each line. To keep a code and show a label, write 1 | IT."
          bind={lines(field.attribute("choices"))}
        />
      )}
      {!["boolean", "choice"].includes(type) && (
        <div class="pair">
          <Text
            label={isText ? "Fewest letters" : "Least"}
            example={type === "date" ? "2030-01-31" : ""}
            bind={field.attribute("min")}
          />
          <Text label={isText ? "Most letters" : "Most"} bind={field.attribute("max")} />
        </div>
      )}
      <div class="pair">
        <Expression optional label="Default" bind={isText ? asText(initial) : initial} />
        <Text label="Hint" bind={field.attribute("description")} />
      </div>
      <RowFields place={field} />
    </>
  );
}

const partsOf = (field, part) =>
  lines(field.attribute("choices")).entries.map((entry) => asWords(isLabelled(entry) ? entry[part] : entry));

function Preview({ fields, title }) {
  const copied = ["name", "type", "label", "description", "required", "min", "max"];
  const asked = fields.map((field) => ({
    ...Object.fromEntries(copied.map((key) => [key, field.get(key)])),
    value: field.get("default")?.startsWith("=") ? undefined : asText(field.attribute("default")).value,
    choices: partsOf(field, "value"),
    captions: partsOf(field, "label"),
  }));
  const [accepted, setAccepted] = useState(false);
  const submit = (event) => {
    event.preventDefault();
    setAccepted(true);
  };
  const reset = () => setAccepted(false);
  return (
    <form class="stack tight form-preview" aria-label="Preview of the form" onSubmit={submit} onInput={reset}>
      <p class="faint small">Preview</p>
      <h4>{title}</h4>
      <Values key={JSON.stringify(asked)} fields={asked} strict />
      <div class="row">
        <Button kind="small" type="submit" text="Try these answers" />
        <span class="hint" role="status">
          {accepted && "They would be accepted."}
        </span>
      </div>
    </form>
  );
}

export function Form({ element, place }) {
  const list = place.extensions("interlock:Field");
  const named = list.places().filter((field) => field.get("name"));
  return (
    <Group title="Form" essential set={list.objects().length}>
      <Rows list={list} noun="field" ordered help="What the person fills in. Each answer becomes a variable.">
        {(field) => <FormField field={field} />}
      </Rows>
      {named.length > 0 && <Preview fields={named} title={titleOf(element)} />}
    </Group>
  );
}
