// Reads and writes the shapes and edges in the diagram section of a BPMN file.
import { all, reference } from "interlock/layout/document.js";

export const BPMNDI = "http://www.omg.org/spec/BPMN/20100524/DI";
const DC = "http://www.omg.org/spec/DD/20100524/DC";
const DI = "http://www.omg.org/spec/DD/20100524/DI";

/** The shapes and edges, by the id of the element that each one shows. */
export function drawings(document) {
  const found = [...all(document, BPMNDI, "BPMNShape"), ...all(document, BPMNDI, "BPMNEdge")];
  return new Map(found.map((drawing) => [reference(drawing, "bpmnElement"), drawing]));
}

const numbers = (element, names) =>
  Object.fromEntries(names.map((name) => [name, Number(element?.getAttribute(name))]));

export const boundsOf = (shape) => numbers(all(shape, DC, "Bounds")[0], ["x", "y", "width", "height"]);
export const waypointsOf = (edge) => all(edge, DI, "waypoint").map((point) => numbers(point, ["x", "y"]));

/** Everything that has an x and a y: the bounds of shapes and labels, and the points of edges. */
export const coordinates = (plane) => [...all(plane, DC, "Bounds"), ...all(plane, DI, "waypoint")];

export function setBounds(shape, bounds) {
  const [element] = all(shape, DC, "Bounds");
  for (const [name, value] of Object.entries(bounds)) element.setAttribute(name, Math.round(value));
}

function add(parent, namespace, name, attributes = {}) {
  const element = parent.ownerDocument.createElementNS(namespace, name);
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, typeof value === "number" ? Math.round(value) : value);
  }
  return parent.appendChild(element);
}

export function addPlane(document, id) {
  const diagram = add(document.documentElement, BPMNDI, "bpmndi:BPMNDiagram", { id: `${id}_diagram` });
  return add(diagram, BPMNDI, "bpmndi:BPMNPlane", { id: `${id}_plane_di`, bpmnElement: id });
}

export function addShape(plane, id, bounds, attributes = {}) {
  const shape = add(plane, BPMNDI, "bpmndi:BPMNShape", { id: `${id}_di`, bpmnElement: id, ...attributes });
  add(shape, DC, "dc:Bounds", bounds);
  return shape;
}

export const addEdge = (plane, id) =>
  add(plane, BPMNDI, "bpmndi:BPMNEdge", { id: `${id}_di`, bpmnElement: id });

export function setWaypoints(edge, points) {
  for (const old of all(edge, DI, "waypoint")) old.remove();
  const [label] = all(edge, BPMNDI, "BPMNLabel");
  for (const { x, y } of points) edge.insertBefore(add(edge, DI, "di:waypoint", { x, y }), label ?? null);
}

export function setLabel(drawing, bounds) {
  const label = all(drawing, BPMNDI, "BPMNLabel")[0] ?? add(drawing, BPMNDI, "bpmndi:BPMNLabel");
  if (all(label, DC, "Bounds").length) setBounds(label, bounds);
  else add(label, DC, "dc:Bounds", bounds);
}

/** Gives each drawing the colours and other tools' attributes that it has in `former`. */
export function keepColours(document, former) {
  const before = drawings(former);
  const labelOf = (drawing) => drawing && all(drawing, BPMNDI, "BPMNLabel")[0];
  const copy = (from, to) => {
    for (const { prefix, namespaceURI, name, value } of (to && from?.attributes) ?? [])
      if (prefix) to.setAttributeNS(namespaceURI, name, value);
  };
  for (const [id, drawing] of drawings(document)) {
    copy(before.get(id), drawing);
    copy(labelOf(before.get(id)), labelOf(drawing));
  }
}
