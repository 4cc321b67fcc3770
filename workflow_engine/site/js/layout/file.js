// A BPMN file as scenes. They are read through bpmn-moddle, and what changes in them is written to the DOM.
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";
import { BpmnModdle } from "bpmn-moddle";
import { all, serialise } from "interlock/layout/document.js";
import {
  addEdge,
  addShape,
  BPMNDI,
  drawings,
  setBounds,
  setLabel,
  setWaypoints,
} from "interlock/layout/drawings.js";
import { boxOf, X } from "interlock/layout/geometry.js";
import { ancestorsOf, isBand, Scene } from "interlock/layout/scene.js";

const moddle = new BpmnModdle();

const geometryOf = (item) => JSON.stringify(item.points ?? boxOf(item));

function attributesOf(shape) {
  if (shape.kind === "subprocess") return { isExpanded: "true" };
  if (isBand(shape)) return { isHorizontal: String(shape.along === X) };
  return is(shape.object, "bpmn:ExclusiveGateway") ? { isMarkerVisible: "true" } : {};
}

/** One scene of a file. `root` is the process, collaboration or collapsed subprocess that it shows. */
class Page {
  constructor(root, plane, parts) {
    Object.assign(this, { root, plane, scene: new Scene(parts) });
    const { shapes, lines, labels } = this.scene;
    this.read = new Map([...shapes, ...lines, ...labels].map((it) => [it, geometryOf(it)]));
  }

  /** Whether a scope's contents show here: it is the root, is in a pool, or is an expanded subprocess. */
  shows(scope) {
    const { root, scene } = this;
    if (scope === root) return true;
    if (is(scope, "bpmn:SubProcess")) return scene.get(scope)?.kind === "subprocess";
    const isOf = ({ object }) =>
      object.processRef === scope || (object.$parent === scope && is(object, "bpmn:FlowNode"));
    return Boolean(scope) && scene.shapes.some(isOf);
  }

  /** Writes what is new or has moved, and returns whether there was any. */
  write() {
    const { plane, scene } = this;
    const drawn = drawings(plane);
    const hasChanged = (item) => this.read.get(item) !== geometryOf(item);
    const changed = [...scene.shapes, ...scene.lines].filter(hasChanged);
    for (const item of changed) {
      const { id } = item.object;
      if (!drawn.has(id))
        drawn.set(
          id,
          item.points ? addEdge(plane, id) : addShape(plane, id, boxOf(item), attributesOf(item)),
        );
      if (item.points) setWaypoints(drawn.get(id), item.points);
      else setBounds(drawn.get(id), boxOf(item));
    }
    const labels = scene.labels.filter((it) => !it.mark && (hasChanged(it) || hasChanged(it.owner)));
    for (const { owner, x, y, width, height, margin } of labels)
      setLabel(drawn.get(owner.object.id), { x: x - margin, y, width: width + 2 * margin, height });
    return changed.length + labels.length > 0;
  }
}

/** Returns the file's pages, and its elements by id. */
export async function readFile(document) {
  const { rootElement, elementsById } = await moddle.fromXML(serialise(document));
  const elements = all(document, BPMNDI, "BPMNPlane");
  const planes = (rootElement.diagrams ?? []).flatMap((diagram) => diagram.plane ?? []);
  const pages = planes.flatMap((plane, index) => {
    // Like bpmn-js, this takes a plane that names nothing to show the first process or collaboration.
    plane.bpmnElement ??= rootElement.rootElements?.find((it) =>
      isAny(it, ["bpmn:Process", "bpmn:Collaboration"]),
    );
    if (!plane.bpmnElement) return [];
    const parts = (plane.planeElement ?? []).filter((di) => di.bpmnElement);
    // Some tools keep the contents of a collapsed subprocess in its parent's plane. They show on their own.
    const collapsed = new Set(
      parts
        .filter((di) => !di.isExpanded && is(di.bpmnElement, "bpmn:SubProcess"))
        .map((di) => di.bpmnElement),
    );
    const rootOf = ({ bpmnElement }) =>
      (is(bpmnElement, "bpmn:DataAssociation")
        ? ancestorsOf(bpmnElement.$parent)
        : ancestorsOf(bpmnElement)
      ).find((it) => collapsed.has(it)) ?? plane.bpmnElement;
    const groups = new Map([[plane.bpmnElement, []], ...Map.groupBy(parts, rootOf)]);
    return [...groups].map(([root, group]) => new Page(root, elements[index], group));
  });
  return { pages, objects: new Map(Object.entries(elementsById)) };
}
