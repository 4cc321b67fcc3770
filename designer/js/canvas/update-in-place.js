// Shows another text of the open file. The view, the selection and the focus stay as they are.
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
  disturbs({ activity, elements }) {
    const reconciliation = this.reconcile();
    const affected = new Set([...changedUnits(reconciliation), ...reconciliation.removed]);
    const isAffected = ({ businessObject, di }) =>
      [businessObject, activity === "panel" ? businessObject.processRef : di].some((it) => affected.has(it));
    // The panel also edits the messages and errors that an element refers to. A drag may end on any shape.
    const isShared = (unit) => is(unit, "bpmn:RootElement") && !is(unit, "bpmn:Process");
    return (
      elements.some(isAffected) ||
      (activity === "panel" && [...affected].some(isShared)) ||
      (activity === "drag" && [...reconciliation.removed].some((it) => is(it, "bpmn:FlowElement")))
    );
  }

  /** `diagram` is the one that is open. */
  async apply(diagram) {
    const { modeler, xml, parsed } = this;
    const [canvas, eventBus, selection] = ["canvas", "eventBus", "selection"].map((name) =>
      modeler.get(name),
    );
    const [root, viewbox, selected] = [canvas.getRootElement(), canvas.viewbox(), [...selection.get()]];
    const { elementsById, references, warnings, rootElement } = parsed;
    eventBus.fire("import.parse.start", { xml });
    eventBus.fire("import.parse.complete", { definitions: rootElement, elementsById, references, warnings });
    const reconciliation = this.reconcile();
    const drawnRoot = diagram?.plane.bpmnElement;
    reconciliation.apply();
    modeler.get("commandStack").clear(false);

    const definitions = modeler.getDefinitions();
    const { diagrams } = definitions;
    const next =
      diagrams.find(({ plane }) => plane?.bpmnElement === drawnRoot) ?? diagrams.find((it) => it === diagram);
    const redraw = new Redraw(modeler, changedUnits(reconciliation));
    await redraw.run(definitions, next, reconciliation.removed);

    const registry = modeler.get("elementRegistry");
    if (registry.get(root.id) !== root) {
      const same = canvas.getRootElements().find((it) => it.businessObject === root.businessObject);
      canvas.setRootElement(same ?? redraw.mainRoot);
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
    eventBus.fire("import.done", { error: null, warnings: [] });
  }
}
