// Keeps the overview in line with its model. update-in-place.js says what a view has.
import { requirementsOf } from "./changes.js";

const holds = (service, { id }) =>
  [...(service.outputDecision ?? []), ...(service.encapsulatedDecision ?? [])].some(
    ({ href }) => href === `#${id}`,
  );

const isOutdated = (changes, { businessObject }) =>
  changes.touches(businessObject) || changes.touches(businessObject.di);

export class OverviewView {
  constructor(viewer) {
    this.get = (...service) => viewer.get(...service);
    viewer.on(["directEditing.activate", "directEditing.deactivate"], ({ type, active }) => {
      this.labelled = type.endsWith(".activate") ? active.element : null;
    });
  }

  finishTyping() {
    if (this.labelled) this.get("directEditing").complete();
  }

  isBusy(changes) {
    if (this.get("dragging", false)?.context()) return true;
    return Boolean(this.labelled) && this.outdated(changes).has(this.labelled);
  }

  canFollow() {
    return true;
  }

  /** The elements that have to be drawn again, each after those that depend on it. */
  outdated(changes) {
    const found = new Set();
    const add = (element) => {
      const { incoming = [], outgoing = [], children = [] } = element;
      for (const part of [...incoming, ...outgoing, ...children]) add(part);
      found.add(element);
    };
    for (const element of this.get("elementRegistry").getAll())
      if (element.parent && isOutdated(changes, element)) add(element);
    return found;
  }

  prepare(changes) {
    const canvas = this.get("canvas");
    this.selected = [...this.get("selection").get()];
    for (const element of this.outdated(changes)) {
      if (!element.waypoints) canvas.removeShape(element);
      else {
        canvas.removeConnection(element);
        Object.assign(element, { source: null, target: null });
      }
    }
  }

  follow(_changes, { drgElement = [], artifact = [] }) {
    const [registry, selection] = [this.get("elementRegistry"), this.get("selection")];
    const services = drgElement.filter((it) => it.$type === "dmn:DecisionService");
    const all = [...services, ...drgElement, ...artifact, ...drgElement.flatMap(requirementsOf)];
    const drawn = Map.groupBy(all, ({ di }) => di?.$type);
    for (const object of [...(drawn.get("dmndi:DMNShape") ?? []), ...(drawn.get("dmndi:DMNEdge") ?? [])]) {
      const parent = services.find((service) => holds(service, object));
      if (!registry.get(object.id)) this.get("drdImporter").add(object, parent);
    }
    const selected = this.selected.flatMap(({ businessObject }) => registry.get(businessObject.id) ?? []);
    if (selected.some((element) => !selection.isSelected(element))) selection.select(selected);
    this.get("commandStack", false)?.clear(false);
    this.get("eventBus").fire("import.done", { error: null, warnings: [] });
  }
}
