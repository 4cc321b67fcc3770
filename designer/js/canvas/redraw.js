// Brings the canvas in line with a model that was changed in place. It lets bpmn-js import the diagram
// again, but keeps each element that is drawn already.
import { importBpmnDiagram } from "bpmn-js/lib/import/Importer";
import { isExpanded } from "bpmn-js/lib/util/DiUtil";
import { getLabel, isLabelExternal } from "bpmn-js/lib/util/LabelUtil";
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";

/** bpmn-js chooses the parent of these by their position. */
const FLOATING = ["bpmn:DataStoreReference", "bpmn:DataAssociation"];

export class Redraw {
  visited = new Set();
  updated = [];

  /** `changed` holds the elements and the shapes of the file that look different now. */
  constructor(modeler, changed) {
    this.changed = changed;
    this.canvas = modeler.get("canvas");
    this.eventBus = modeler.get("eventBus");
    this.importer = modeler.get("bpmnImporter");
    this.registry = modeler.get("elementRegistry");
  }

  /** The canvas is drawn when this returns. The promise only tells whether that has worked. */
  run(definitions, diagram, removed) {
    const { canvas, eventBus, registry } = this;
    const elements = () => registry.filter((element) => !element.labelTarget);
    for (const element of elements()) if (removed.has(element.businessObject)) this.remove(element);
    for (const element of elements()) this.prepare(element);
    // The view stays on its plane, so the import's choice of a root is only noted.
    const view = { findRoot: (id) => canvas.findRoot(id), setRootElement: (root) => (this.mainRoot = root) };
    const services = { bpmnImporter: this, eventBus, canvas: view };
    const imported = importBpmnDiagram({ get: (name) => services[name] }, definitions, diagram);
    for (const element of elements()) if (!this.visited.has(element)) this.remove(element);
    eventBus.fire("elements.changed", { elements: this.updated.filter((element) => element.parent) });
    return imported;
  }

  prepare(element) {
    const { id, lanes } = element.businessObject ?? {};
    if (lanes) lanes.length = 0; // The import fills it again.
    if (element.parent && element.id !== id) {
      // Two elements may have exchanged their ids.
      if (this.registry.get(id)) this.remove(element);
      else this.registry.updateId(element, id);
    }
  }

  /** The import calls this for each element of the diagram, containers first. */
  add(semantic, di, parent) {
    const isPlane = is(di, "bpmndi:BPMNPlane");
    let element = this.registry.get(
      isPlane && is(semantic, "bpmn:SubProcess") ? `${semantic.id}_plane` : semantic.id,
    );
    if (element?.businessObject === semantic && (isPlane || this.fits(element, di, parent))) {
      const looksDifferent =
        element.di !== di || [semantic, di, semantic.categoryValueRef].some((it) => this.changed.has(it));
      element.di = di;
      if (looksDifferent && !isPlane) this.update(element);
    } else {
      if (element) this.remove(element);
      element = this.importer.add(semantic, di, parent);
    }
    this.visited.add(element);
    return element;
  }

  /** Whether the element can stay: it is in the same container, and joined to the same elements. */
  fits(element, di, parent) {
    const semantic = element.businessObject;
    if (element.parent !== parent && !isAny(semantic, FLOATING)) return false;
    if (!element.waypoints) {
      const sameHost = (element.host?.businessObject ?? null) === (semantic.attachedToRef ?? null);
      return sameHost && Boolean(element.collapsed) === !isExpanded(semantic, di) && Boolean(di.bounds);
    }
    const ends = [semantic.sourceRef, semantic.targetRef, semantic.$parent].flat();
    const isJoined = is(semantic, "bpmn:DataAssociation")
      ? [element.source, element.target].every((end) => ends.includes(end?.businessObject))
      : element.source?.businessObject === ends[0] && element.target?.businessObject === ends[1];
    return isJoined && di.waypoint?.length >= 2;
  }

  update(element) {
    const { businessObject, di } = element;
    if (element.waypoints) element.waypoints = di.waypoint.map(({ x, y }) => ({ x, y }));
    else for (const name of ["x", "y", "width", "height"]) element[name] = Math.round(di.bounds[name]);
    if (element.label) this.remove(element.label);
    if (isLabelExternal(businessObject) && getLabel(element))
      this.importer.addLabel(businessObject, di, element);
    this.updated.push(element);
  }

  remove(element) {
    if (this.registry.get(element.id) !== element) return;
    const { children = [], labels = [], attachers = [], incoming = [], outgoing = [] } = element;
    for (const part of [...incoming, ...outgoing, ...attachers, ...labels, ...children]) this.remove(part);
    if (!element.parent) this.canvas.removeRootElement(element);
    else if (element.waypoints) this.canvas.removeConnection(element);
    else this.canvas.removeShape(element);
    for (const link of ["source", "target", "host", "labelTarget"]) if (element[link]) element[link] = null;
  }
}
