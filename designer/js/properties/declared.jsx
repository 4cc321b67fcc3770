// The fields of the attributes that are declared with a label.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { ATTRIBUTES, appliesTo } from "../model/attributes.js";
import { idsIn, processOf, tasksOf, titleOf } from "../model/elements.js";
import { parsed } from "./defaults.jsx";
import { Expression } from "./expression.jsx";
import { Check, Choice, Count, Group, Several, Text, useSelected } from "./fields.jsx";

export const idList = ({ value, set }) => ({ value: idsIn(value), set: (ids) => set(ids.join(" ")) });
export const choicesOf = (objects) => Object.fromEntries(objects.map((it) => [it.id, titleOf(it)]));

const spaced = (name) => name.replaceAll("_", " ");

function DeclaredField({ attribute, place }) {
  const { type, name, label, help, example, least, choices, default: usual } = attribute;
  const bind = place.attribute(name);
  const shared = { label, help, example, bind };
  const { element } = useSelected();
  const tasks = () => choicesOf(tasksOf(processOf(element)).filter((it) => it !== element.businessObject));
  switch (type) {
    case "flag": {
      const set = (on) => place.update({ [name]: on === Boolean(usual) ? undefined : on });
      return <Check {...shared} bind={{ value: String(bind.value ?? usual) === "true", set }} />;
    }
    case "whole":
      return <Count {...shared} min={least} example={example || usual} />;
    case "choice": {
      const options = Object.fromEntries(choices.map((it) => [it === usual ? "" : it, spaced(it)]));
      shared.bind = { ...bind, value: bind.value === usual ? "" : bind.value };
      return <Choice {...shared} options={usual ? options : { "": "Not set", ...options }} />;
    }
    case "node_id":
      return <Choice {...shared} options={{ "": "Nothing", ...tasks() }} />;
    case "node_ids":
      return <Several {...shared} options={tasks()} bind={idList(bind)} />;
    case "names": {
      const names = parsed(bind.value);
      const value = Array.isArray(names) ? names.join(", ") : bind.value;
      return <Text {...shared} bind={{ ...bind, value }} />;
    }
    case "expression":
    case "template":
    case "data":
      return <Expression {...shared} optional={type !== "expression"} />;
    default:
      return <Text {...shared} />;
  }
}

/** The declared fields of one group for the object at `place`, each with the place of its value. */
function fieldsAt(element, place, group) {
  return ATTRIBUTES.filter((it) => it.label && it.group === group)
    .filter((it) => is(place.find(), it.owner) && appliesTo(element, it))
    .map((it) => ({ attribute: it, place: it.element ? place.extension(it.element) : place }));
}

/** A group that ends with the declared fields of `group`. It is left out when it would be empty. */
export function AttributeGroup({ group, places, set, children, ...rest }) {
  const selected = useSelected();
  const fields = (places ?? [selected.place]).flatMap((place) => fieldsAt(selected.element, place, group));
  if (!children && !fields.length) return null;
  // An attribute of BPMN itself reports its default when the file does not have it.
  const isSet = ({ attribute, place }) => ![undefined, attribute.default].includes(place.get(attribute.name));
  return (
    <Group {...rest} set={set || fields.some(isSet)}>
      {children}
      {fields.map((field, index) => (
        <DeclaredField key={index} {...field} />
      ))}
    </Group>
  );
}

/** The declared fields that name no group, including those of the element's process, loop and timers. */
export function OtherSettings({ place }) {
  const { processRef, loopCharacteristics, eventDefinitions = [] } = place.find();
  const parts = [processRef, loopCharacteristics, ...eventDefinitions].filter(Boolean);
  const places = [place, ...parts.map((part) => place.at(part))];
  return <AttributeGroup title="Other settings" group="other" places={places} />;
}

/** The declared fields of one row of a list, such as a variable. */
export function RowFields({ place }) {
  const fields = fieldsAt(useSelected().element, place, "other");
  return fields.map((field, index) => <DeclaredField key={index} {...field} />);
}
