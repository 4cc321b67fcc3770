// Shows another text of the open file. The view, the selection and the focus stay as they are.
import { isLabelExternal } from "bpmn-js/lib/util/LabelUtil";
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";
import { Reconciliation } from "../model/reconcile.js";
import { Redraw } from "./redraw.js";

/** A change to a part of one of these is a change to it, and to nothing that contains it. */
const UNITS = [
  "bpmn:FlowElement",
  "bpmn:Artifact",
  "bpmn:RootElement",
  "bpmn:Lane",
  "bpmn:Participant",
  "bpmn:MessageFlow",
  "bpmn:CategoryValue",
  "bpmndi:BPMNShape",
  "bpmndi:BPMNEdge",
];
/** These list other elements, which are drawn and edited by themselves. */
const LISTS = new Set(["incoming", "outgoing", "flowElements", "artifacts", "planeElement", "flowNodeRef"]);

const drawingsIn = (definitions) =>
  (definitions.diagrams ?? [])
    .flatMap(({ plane }) => plane?.planeElement ?? [])
    .filter((di) => di.bpmnElement);

/** An element that was given a new id still has its shape. */
function formerIds(open, { rootElement, elementsById }) {
  const drawn = new Map(drawingsIn(open).map((di) => [di.id, di.bpmnElement.id]));
  const known = new Set(drawn.values());
  const pairs = drawingsIn(rootElement).map((di) => [di.bpmnElement.id, di.id && drawn.get(di.id)]);
  return new Map(pairs.filter(([id, former]) => former && !known.has(id) && !elementsById[former]));
}

function changedUnits({ changes }) {
  const units = new Set();
  for (const [object, names] of changes) {
    if (names.every((name) => LISTS.has(name))) continue;
    let unit = object;
    while (unit.$parent && !(unit.$instanceOf && isAny(unit, UNITS))) unit = unit.$parent;
    units.add(unit);
  }
  return units;
}

export class InPlaceUpdate {
  static async prepare(modeler, xml) {
    return new InPlaceUpdate(modeler, xml, await modeler.get("moddle").fromXML(xml, "bpmn:Definitions"));
  }

  constructor(modeler, xml, parsed) {
    Object.assign(this, { modeler, xml, parsed });
  }

  reconcile() {
    const open = this.modeler.getDefinitions();
    return new Reconciliation(open, this.parsed.rootElement, formerIds(open, this.parsed));
  }

  /** Whether it would change what a "drag", a "label" or the "panel" is about to change in these elements. */
  disturbs({ activity, elements }, reconciliation) {
    // Naming a task gives its shape an empty label, which is not drawn, and which a merge may leave out.
    const changes = [...reconciliation.changes].filter(
      ([object, names]) =>
        String(names) !== "label" || !object.bpmnElement || isLabelExternal(object.bpmnElement),
    );
    const affected = new Set([...changedUnits({ changes }), ...reconciliation.removed]);
    const isAffected = ({ businessObject, di }) =>
      [businessObject, activity === "panel" ? businessObject.processRef : di].some((it) => affected.has(it));
    // An element that gets another container is drawn anew, which ends a drag or the typing of a label.
    const isReplaced = ({ businessObject, di }) =>
      [businessObject, di].some((it) => reconciliation.removed.has(it)) ||
      reconciliation.changes.get(di)?.some((name) => ["bpmnElement", "isExpanded"].includes(name));
    const isRehoused = ({ parent }) => Boolean(parent) && (isReplaced(parent) || isRehoused(parent));
    // The panel also edits the messages and errors that an element refers to. A drag may end on any shape.
    const isShared = (unit) => is(unit, "bpmn:RootElement") && !is(unit, "bpmn:Process");
    return (
      elements.some(isAffected) ||
      (activity !== "panel" && elements.some(isRehoused)) ||
      (activity === "panel" && [...affected].some(isShared)) ||
      (activity === "drag" && [...reconciliation.removed].some((it) => is(it, "bpmn:FlowElement")))
    );
  }

  /** `diagram` is the one that is open, and `compared` a reconciliation that has just been made. */
  async apply(diagram, compared) {
    const { modeler, xml, parsed } = this;
    const [canvas, eventBus] = [modeler.get("canvas"), modeler.get("eventBus")];
    const selected = [...modeler.get("selection").get()];
    const view = { root: canvas.getRootElement(), viewbox: canvas.viewbox(), selected };
    const { elementsById, references, warnings, rootElement } = parsed;
    eventBus.fire("import.parse.start", { xml });
    eventBus.fire("import.parse.complete", { definitions: rootElement, elementsById, references, warnings });
    // The listeners above mend references that were not resolved.
    const reconciliation = compared && !warnings.length ? compared : this.reconcile();
    const drawnRoot = diagram?.plane.bpmnElement;
    reconciliation.apply();
    modeler.get("commandStack").clear(false);

    const definitions = modeler.getDefinitions();
    const { diagrams } = definitions;
    const next =
      diagrams.find(({ plane }) => plane?.bpmnElement === drawnRoot) ?? diagrams.find((it) => it === diagram);
    const redraw = new Redraw(modeler, changedUnits(reconciliation));
    // Nothing is awaited until the selection is back. Else the panel would be drawn without, and lose the focus.
    const drawn = redraw.run(definitions, next, reconciliation.removed);
    try {
      this.restore(view, redraw.mainRoot);
    } finally {
      await drawn;
    }
    eventBus.fire("import.done", { error: null, warnings: [] });
  }

  restore({ root, viewbox, selected }, mainRoot) {
    const [canvas, registry, selection] = ["canvas", "elementRegistry", "selection"].map((name) =>
      this.modeler.get(name),
    );
    if (registry.get(root.id) !== root) {
      const same = canvas.getRootElements().find((it) => it.businessObject === root.businessObject);
      canvas.setRootElement(same ?? mainRoot);
      canvas.viewbox(viewbox);
    }
    const successorOf = ({ businessObject: { id }, type }) =>
      registry.get(type === "label" ? `${id}_label` : id);
    const visible = selected
      .map(successorOf)
      .filter((it) => it && canvas.findRoot(it) === canvas.getRootElement());
    const current = selection.get();
    if (visible.length !== current.length || visible.some((it) => !current.includes(it)))
      selection.select(visible);
  }
}
