import { is } from "bpmn-js/lib/util/ModelUtil";
import { tasksOf } from "../model/elements.js";
import { Target } from "./deadlines.jsx";
import { AttributeGroup, choicesOf, idList, RowFields } from "./declared.jsx";
import { DefaultValue } from "./defaults.jsx";
import { Check, Choice, Group, Rows, Several, Text, useSelected } from "./fields.jsx";
import { StartForm } from "./form.jsx";
import { Requests } from "./requests.jsx";

const TYPES = {
  "": "Anything",
  string: "Text",
  number: "Number",
  boolean: "Yes or no",
  date: "Date",
  list: "List",
  object: "Record",
};

function Id({ place, help }) {
  const { editor, element } = useSelected();
  const { ids } = editor.get("moddle");
  const object = place.find();
  // An id that XML does not allow is kept beside a substitute.
  const own = place.attribute("interlock:id");
  const current = own.value ?? object.id;
  const refuse = (id) => {
    if (id === current) return null;
    if (!/^[A-Za-z_][\w.-]*$/.test(id))
      return "Start with a letter, and use only letters, digits, _ - and a dot.";
    return id !== object.id && ids.assigned(id) ? "Something else in this diagram has that id." : null;
  };
  const rename = (id) => {
    if (object === element.businessObject) editor.get("modeling").updateProperties(element, { id });
    else place.update({ id });
    // Last, because expressions that name the element are updated from it.
    if (own.value) own.set(undefined);
  };
  const set = (id) => id !== current && place.batch(() => rename(id));
  return <Text label="Id" class="mono" help={help} refuse={refuse} bind={{ value: current, set }} />;
}

export function Name({ editor, element, place }) {
  const isNote = is(element, "bpmn:TextAnnotation");
  const { value, set } = place.attribute(isNote ? "text" : "name");
  const relabel = (text) => editor.get("modeling").updateLabel(element, text);
  // A label beside its shape needs a place on the canvas, which only updateLabel gives it.
  const bind = {
    value: isNote ? value : value?.replace(/\s*\n\s*/g, " "),
    set: is(element, "bpmn:Activity") || !element.parent ? set : relabel,
  };
  const finish = ({ target }) =>
    is(element, "bpmn:FlowNode") && editor.get("readableIds").offer(element, target.value.trim());
  return (
    <div class="stack settings-body">
      <Text label={isNote ? "Text" : "Name"} lines={isNote && 3} bind={bind} onBlur={finish} />
    </div>
  );
}

export function About({ place }) {
  const text = place.documentation();
  return (
    <Group title="Description and id" set={text.value}>
      <Text label="Description" lines={3} bind={text} help="For whoever reads or operates this process." />
      <Id place={place} help="How history, YAML and the API refer to this element." />
    </Group>
  );
}

export function Variables({ place, essential }) {
  const list = place.extensions("interlock:Variable");
  return (
    <Group title="Variables" essential={essential} set={list.objects().length}>
      <Rows list={list} noun="variable" help="The data to start with. Steps can add more as they go.">
        {(variable) => (
          <>
            <div class="pair">
              <Text label="Name" class="mono" bind={variable.attribute("name")} />
              <Choice label="Type" options={TYPES} bind={variable.attribute("type")} />
            </div>
            <div class="pair">
              <DefaultValue type={variable.get("type")} bind={variable.attribute("defaultValue")} />
              <Text label="Description" bind={variable.attribute("description")} />
            </div>
            <RowFields place={variable} />
          </>
        )}
      </Rows>
    </Group>
  );
}

export function Process({ place, inPool }) {
  const completion = place.attribute("interlock:completion");
  const onIncident = place.attribute("interlock:onIncident");
  const isSet = completion.value || onIncident.value;
  const versionTag = place.extension("zeebe:VersionTag").attribute("value");
  const isExecutable = place.get("isExecutable") !== false;
  return (
    <>
      <Group title="Process" essential>
        <Text label={inPool ? "Process name" : "Name"} bind={place.attribute("name")} />
        <Text label="Description" lines={2} bind={place.documentation()} />
        <div class="pair">
          <Id place={place} />
          <Text label="Version label" example="Optional" bind={versionTag} />
        </div>
        <p class="hint">Programs start the process by its id. A new id publishes as a new process.</p>
        {(inPool || !isExecutable) && (
          <Check
            label="Runs here"
            help="Clear this for another party's process, which is only drawn."
            bind={{ value: isExecutable, set: (on) => place.update({ isExecutable: on }) }}
          />
        )}
      </Group>
      <Variables place={place} essential />
      <StartForm place={place} />
      <Requests place={place} />
      <Target place={place} />
      <AttributeGroup group="finishing" places={[place]} title="Finishing and failing" set={isSet}>
        <Several
          label="Finish only with evidence from"
          help="An instance is not complete until these steps have succeeded and their results still hold."
          options={choicesOf(tasksOf(place.find()))}
          bind={idList(completion)}
        />
        <Choice
          label="When a step is stuck"
          help="For example, when it has no retries left or a gateway has no way out."
          options={{ "": "Wait for an operator to repair it", fail: "Fail the whole instance" }}
          bind={{ ...onIncident, value: onIncident.value === "wait" ? "" : onIncident.value }}
        />
      </AttributeGroup>
    </>
  );
}
