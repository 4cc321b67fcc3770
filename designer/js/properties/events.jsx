import { is } from "bpmn-js/lib/util/ModelUtil";
import { contentsOf, entriesIn, isThrow, processOf } from "../model/elements.js";
import { choicesOf } from "./declared.jsx";
import { parsed } from "./defaults.jsx";
import { Expression } from "./expression.jsx";
import { Check, Choice, Group, Text, useSelected } from "./fields.jsx";
import { Timer } from "./timer.jsx";

export function Message({ place, sends }) {
  const message = place.referenced("messageRef", "bpmn:Message");
  return (
    <>
      <Expression
        optional
        label="Message name"
        example="payment-received"
        help="The sender and the receiver must use the same name."
        bind={message((it) => it.attribute("name"))}
      />
      <Expression
        label="Key"
        example="order_id"
        help={
          sends
            ? "Picks the instance that gets the message."
            : "Tells this instance's message from those of others. Left empty, it is the instance's id."
        }
        bind={message((it) => it.extension("zeebe:Subscription").attribute("correlationKey"))}
      />
    </>
  );
}

function Signal({ place }) {
  const name = place.referenced("signalRef", "bpmn:Signal")((it) => it.attribute("name"));
  const help = "A signal reaches every instance that waits for it.";
  return <Expression optional label="Signal name" help={help} bind={name} />;
}

function Code({ place, sends, noun, type, builtIn = [] }) {
  const { editor } = useSelected();
  const code = place.referenced(`${noun}Ref`, type)((it) => it.attribute(`${noun}Code`));
  const known = editor.modeler.getDefinitions().rootElements.flatMap((root) => root[`${noun}Code`] || []);
  const suggestions = sends ? known : [...known, ...builtIn];
  const refusals = builtIn.length ? ` ${builtIn[0]} catches a task that was refused for good.` : "";
  const help = sends
    ? `The nearest ${noun} event with this code catches it.`
    : `Left empty, any ${noun} is caught.${refusals}`;
  return <Text label="Code" class="mono" help={help} suggestions={suggestions} bind={code} />;
}

function Link({ place }) {
  const definitions = contentsOf(processOf(place.find())).flatMap((object) => object.eventDefinitions ?? []);
  const names = definitions.flatMap((it) => (is(it, "bpmn:LinkEventDefinition") && it.name) || []);
  const help = "The flow jumps from the throwing link to the catching link of the same name.";
  return <Text label="Link name" help={help} suggestions={names} bind={place.attribute("name")} />;
}

function Compensate({ place, sends }) {
  const { element } = useSelected();
  if (!sends)
    return (
      <p class="hint">
        Runs when finished work is to be undone. On a boundary, connect it to the step that undoes the work.
      </p>
    );
  const scope = element.businessObject.$parent;
  const siblings = [...scope.flowElements, ...(scope.triggeredByEvent ? scope.$parent.flowElements : [])];
  const isStep = (it) => is(it, "bpmn:Activity") && !it.isForCompensation && !it.triggeredByEvent;
  const activities = siblings.filter(isStep);
  const set = (id) => place.update({ activityRef: activities.find((activity) => activity.id === id) });
  return (
    <Choice
      label="Undo"
      help="Finished steps are undone one at a time, the latest first."
      options={{ "": "Every finished step here", ...choicesOf(activities) }}
      bind={{ value: place.get("activityRef")?.id, set }}
    />
  );
}

const note = (text) => () => <p class="hint">{text}</p>;

const TRIGGERS = {
  Message,
  Timer,
  Signal,
  Link,
  Compensate,
  Conditional: ({ place }) => (
    <Expression
      label="Condition"
      example="stock < 10"
      help="Fires each time this turns true."
      bind={place.body("condition")}
    />
  ),
  Error: (props) => <Code {...props} noun="error" type="bpmn:Error" builtIn={["interlock:failed"]} />,
  Escalation: (props) => <Code {...props} noun="escalation" type="bpmn:Escalation" />,
  Cancel: note("Cancelling a transaction undoes its finished steps, then leaves by its cancel boundary."),
  Terminate: note("Stops everything else in this process or subprocess."),
};

function SeveralTriggers({ list }) {
  const { element, place } = useSelected();
  const kinds = isThrow(element) ? ["Message", "Signal"] : ["Message", "Timer", "Signal", "Conditional"];
  const several = list.objects().length > 1;
  return (
    <Group title="Several triggers" set={several}>
      <Choice
        label="Add a trigger"
        options={{ "": "Choose…", ...Object.fromEntries(kinds.map((kind) => [kind, kind])) }}
        bind={{ value: "", set: (kind) => list.add({}, `bpmn:${kind}EventDefinition`) }}
      />
      {several && !isThrow(element) && (
        <Check
          label="Wait for all of them"
          help="Otherwise the first one is enough."
          bind={place.attribute("parallelMultiple")}
        />
      )}
    </Group>
  );
}

function Interrupting() {
  const { element, place } = useSelected();
  const name = is(element, "bpmn:BoundaryEvent") ? "cancelActivity" : "isInterrupting";
  const bind = { value: place.get(name), set: (on) => place.update({ [name]: on }) };
  const help = "Otherwise the work goes on, and this starts a path beside it.";
  return <Check label="Interrupts the work" help={help} bind={bind} />;
}

export function Triggers({ element, place }) {
  const list = place.list("eventDefinitions", "bpmn:EventDefinition");
  const watches =
    is(element, "bpmn:BoundaryEvent") ||
    (is(element, "bpmn:StartEvent") && element.businessObject.$parent.triggeredByEvent);
  const objects = list.objects();
  const groups = objects.map((object, index) => {
    const kind = object.$type.match(/:(\w+)EventDefinition/)[1];
    const Trigger = TRIGGERS[kind];
    return (
      <Group key={object} title={kind} essential>
        <Trigger place={place.at(object)} sends={isThrow(element)} />
        {watches && index === 0 && !["Error", "Cancel", "Compensate"].includes(kind) && <Interrupting />}
        {objects.length > 1 && (
          <button type="button" class="row-add" onClick={() => list.remove(object)}>
            Remove this trigger
          </button>
        )}
      </Group>
    );
  });
  return (
    <>
      {groups}
      {objects.length > 0 && <SeveralTriggers list={list} />}
    </>
  );
}

/** The output is one value in the file. It is edited as named values unless it is something else. */
function namedValues(text) {
  const value = parsed(text ?? "{}");
  const isRecord =
    value?.constructor === Object && Object.values(value).every((it) => typeof it === "string");
  return isRecord ? value : null;
}

export function Outcome({ place }) {
  const output = place.attribute("interlock:output");
  const record = namedValues(output.value);
  const names = Object.keys(record ?? {});
  const save = (entries) => output.set(entries.length ? JSON.stringify(Object.fromEntries(entries)) : "");
  const setNames = (text) => save(entriesIn(text, ",").map((name) => [name, record[name] ?? `=${name}`]));
  return (
    <Group title="Result of the process" set={output.value}>
      {record && (
        <Text
          label="Values to report"
          class="mono"
          example="total, status"
          help="Names, with commas between. Other systems can read them."
          bind={{ value: names.join(", "), set: setNames }}
        />
      )}
      {names.map((name) => (
        <Expression
          key={name}
          optional="preferred"
          label={name}
          bind={{ value: record[name], set: (value) => save(Object.entries({ ...record, [name]: value })) }}
        />
      ))}
      {!names.length && (
        <Expression optional label={record ? "Or one value" : "Value"} example="approved" bind={output} />
      )}
    </Group>
  );
}
