// Keeps what bpmn-js would drop from another tool's file: references that it cannot resolve, and the
// positions of elements that it cannot draw.
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";

const AFTER_ORDERING = 1000;
const XML_NAME = /^[A-Za-z_][\w.-]*$/;
/** When one of these references is unresolved, the engine reads its text as the name or the code. */
const SELF_NAMED = {
  errorRef: ["bpmn:Error", "errorCode"],
  escalationRef: ["bpmn:Escalation", "escalationCode"],
  messageRef: ["bpmn:Message", "name"],
  signalRef: ["bpmn:Signal", "name"],
};
const DRAWN = [
  "bpmn:FlowElement",
  "bpmn:MessageFlow",
  "bpmn:Association",
  "bpmn:DataAssociation",
  "bpmn:Participant",
  "di:DiagramElement",
];

export function preserveForeignXml({ eventBus, moddle, elementRegistry, canvas }) {
  // Each plane, with its shapes and edges that are not on the canvas.
  let undrawn = [];
  eventBus.on("import.parse.complete", (event) => {
    if (event.definitions) resolveReferences(moddle, event);
  });
  eventBus.on("import.render.complete", () => {
    const drawn = new Set(elementRegistry.getAll().map((element) => element.di));
    const planes = canvas.getRootElements().flatMap((root) => root.di ?? []);
    undrawn = planes.map((plane) => [plane, plane.get("planeElement").filter((di) => !drawn.has(di))]);
  });
  // Written as it is, a carriage return in a name would be read back as a space.
  eventBus.on("saveXML.serialized", ({ xml }) => xml.replaceAll("\r", "&#13;"));
  eventBus.on("saveXML.start", AFTER_ORDERING, () => {
    for (const [plane, kept] of undrawn) {
      const listed = plane.get("planeElement");
      listed.push(...kept.filter((di) => !listed.includes(di) && isInFile(di.bpmnElement)));
    }
  });
}

function resolveReferences(moddle, { definitions, elementsById, warnings }) {
  const made = new Map();
  for (const { element, property, value } of warnings.filter((it) => it.message.startsWith("unresolved"))) {
    const { name, isMany } = element.$descriptor.propertiesByName[property];
    const key = `${name} ${value}`;
    const target =
      elementsById[value.trim().split(":").at(-1)] ??
      made.get(key) ??
      placeholder(moddle, definitions, element, name, value);
    if (!target) continue;
    made.set(key, target);
    if (isMany) element.get(name).push(target);
    else element.set(name, target);
  }
}

function placeholder(moddle, definitions, element, name, value) {
  if (name in SELF_NAMED && isAny(element, ["bpmn:EventDefinition", "bpmn:Task"])) {
    const [type, attribute] = SELF_NAMED[name];
    const roots = definitions.get("rootElements");
    const free = XML_NAME.test(value) && !roots.some(({ id }) => id === value);
    const root = moddle.create(type, { id: free ? value : `${name}_${roots.length}`, [attribute]: value });
    root.$parent = definitions;
    roots.push(root);
    return root;
  }
  // The canvas follows the references of what it draws, and would fail on a placeholder.
  if (isAny(element, DRAWN) || is(element, "bpmn:Lane")) return null;
  return moddle.create("bpmn:Documentation", { id: value });
}

/** Deleting a pool or a subprocess also takes away what could not be drawn inside it. */
function isInFile(object) {
  if (!object || is(object, "bpmn:Definitions")) return true;
  const siblings = Object.values(object.$parent ?? {}).flat();
  return siblings.includes(object) && isInFile(object.$parent);
}
