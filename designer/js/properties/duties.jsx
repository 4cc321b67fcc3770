// Who must not do a user task, and to whom it may be passed on.
import { getBusinessObject, is } from "bpmn-js/lib/util/ModelUtil";
import { contentsOf, processOf, titleOf } from "../model/elements.js";
import { parsed } from "./defaults.jsx";
import { Expression } from "./expression.jsx";
import { Check, Choice, Group } from "./fields.jsx";

const REASSIGN = { "": "To anyone", candidates: "Only to its groups and users", never: "Never" };
const INITIATOR = "=initiator";

const completer = (task) => `=completed by(${JSON.stringify(task.get("interlock:id") ?? task.id)})`;

/** The file holds one entry as text, and several as JSON. */
function exclusions({ value, set }) {
  const entries = [parsed(value) ?? value ?? []]
    .flat(Infinity)
    .filter((entry) => entry !== null)
    .map(String);
  const write = (wanted) => set(wanted.length ? JSON.stringify(wanted) : "");
  const without = (entry) => entries.filter((it) => it !== entry);
  return {
    entries,
    ticked: (entry) => ({
      value: entries.includes(entry),
      set: (isOn) => write(isOn ? [...without(entry), entry] : without(entry)),
    }),
    typed: (entry) => ({
      value: entry,
      set: (text) =>
        write((entry ? entries.map((it) => (it === entry ? text : it)) : [...entries, text]).filter(Boolean)),
    }),
  };
}

export function Duties({ element, place }) {
  const own = getBusinessObject(element);
  const tasks = contentsOf(processOf(own)).filter((it) => is(it, "bpmn:UserTask") && it !== own);
  const boxes = new Map([
    [INITIATOR, "Not whoever started the process"],
    ...tasks.map((task) => [completer(task), `Not whoever completed “${titleOf(task)}”`]),
  ]);
  const { entries, ticked, typed } = exclusions(place.attribute("interlock:exclude"));
  if (own.loopCharacteristics || entries.includes(completer(own))) {
    boxes.set(completer(own), "Not the same person twice");
  }
  const others = entries.filter((entry) => !boxes.has(entry));
  const reassign = place.attribute("interlock:reassign");
  return (
    <Group title="Separation of duties" set={entries.length + Boolean(reassign.value)}>
      {[...boxes].map(([entry, label]) => (
        <Check key={entry} label={label} bind={ticked(entry)} />
      ))}
      {(others.length ? others : [""]).map((entry, index) => (
        <Expression
          key={index}
          optional
          label="Also exclude"
          example="ada, bob"
          help="Excluded people never see or do the task, even as operators or substitutes."
          bind={typed(entry)}
        />
      ))}
      <Choice
        label="Can be passed on"
        help="This holds for reassigning, and for substitutes."
        options={REASSIGN}
        bind={{ ...reassign, value: reassign.value === "anyone" ? "" : reassign.value }}
      />
    </Group>
  );
}
