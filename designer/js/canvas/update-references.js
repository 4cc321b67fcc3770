// Updates the attributes that name tasks, such as `requires`, when a task is renamed or deleted, and
// each `completed by` when it is renamed. After a deletion the checks report those that remain.
import { getBusinessObject, is } from "bpmn-js/lib/util/ModelUtil";
import { ATTRIBUTES } from "../model/attributes.js";
import { contentsOf, idsIn, processOf } from "../model/elements.js";

const REFERENCES = ATTRIBUTES.filter((it) => it.type.startsWith("node_id") && it.name.includes(":"));
const COMPLETED_BY = /(completed\s+by\s*\(\s*(?:node\s*:\s*)?\\*")([^"\\]*)/g;

/** An object, and the settings and expressions inside it at any depth. Elements of the flow are left out. */
function partsOf(object) {
  const owned = object.$descriptor.properties?.filter((it) => !it.isReference && it.name !== "flowElements");
  const inner = (owned ?? []).flatMap((it) => object[it.name] ?? []).filter((value) => value.$descriptor);
  return [object, ...inner.flatMap(partsOf)];
}

/** The texts of an object that change, by name. The quotes may be escaped, in JSON. */
function withRenamedTask(object, from, to) {
  const rename = (call, before, id) => (id === from ? before + to : call);
  const texts = Object.entries({ ...object, ...object.$attrs }).filter(([, it]) => typeof it === "string");
  return texts
    .map(([name, text]) => [name, text.replace(COMPLETED_BY, rename), text])
    .filter(([, after, before]) => after !== before);
}

export function updateReferences({ eventBus, modeling, elementRegistry, canvas }) {
  // A replacement deletes the old shape and then gives its id to the new one.
  let replacing = 0;
  eventBus.on("commandStack.shape.replace.preExecute", 5000, () => void replacing++);
  eventBus.on("commandStack.shape.replace.postExecuted", 1, () => void replacing--);

  const rewrite = (task, from, to) => {
    const process = processOf(task);
    if (replacing || !process || !is(task, "bpmn:Task")) return;
    const holders = [...contentsOf(process), process].flatMap((holder) =>
      REFERENCES.filter(({ owner }) => is(holder, owner)).map(({ name }) => [holder, name]),
    );
    for (const [holder, name] of holders) {
      const ids = idsIn(holder.get(name));
      if (!ids.includes(from)) continue;
      const value = ids.flatMap((id) => (id === from ? (to ?? []) : id)).join(" ") || undefined;
      const element = elementRegistry.get(holder.id) ?? canvas.getRootElement();
      modeling.updateModdleProperties(element, holder, { [name]: value });
    }
  };
  const rewriteExpressions = (task, from, to) => {
    const process = processOf(task);
    if (replacing || !process || !is(task, "bpmn:UserTask")) return;
    for (const holder of [...contentsOf(process), process]) {
      const element = elementRegistry.get(holder.id) ?? canvas.getRootElement();
      for (const part of partsOf(holder)) {
        const changes = withRenamedTask(part, from, to);
        if (changes.length) modeling.updateModdleProperties(element, part, Object.fromEntries(changes));
      }
    }
  };
  eventBus.on("commandStack.shape.delete.preExecute", ({ context: { shape } }) => {
    if (!shape.labelTarget) rewrite(shape, getBusinessObject(shape).id);
  });
  eventBus.on("commandStack.element.updateProperties.postExecute", ({ context }) => {
    if (!context.properties.id) return;
    rewrite(context.element, context.oldProperties.id, context.properties.id);
    const written = getBusinessObject(context.element).get("interlock:id") ?? context.oldProperties.id;
    rewriteExpressions(context.element, written, context.properties.id);
  });
}
