// Updates the attributes that name tasks, such as `requires`, when a task is renamed or deleted.
import { getBusinessObject, is } from "bpmn-js/lib/util/ModelUtil";
import { ATTRIBUTES } from "../model/attributes.js";
import { contentsOf, idsIn, processOf } from "../model/elements.js";

const REFERENCES = ATTRIBUTES.filter((it) => it.type.startsWith("node_id") && it.name.includes(":"));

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
  eventBus.on("commandStack.shape.delete.preExecute", ({ context: { shape } }) => {
    if (!shape.labelTarget) rewrite(shape, getBusinessObject(shape).id);
  });
  eventBus.on("commandStack.element.updateProperties.postExecute", ({ context }) => {
    if (context.properties.id) rewrite(context.element, context.oldProperties.id, context.properties.id);
  });
}
