// The two jobs of layout on a whole file: drawing what it lacks, and finishing an automatic layout.
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";
import { drawings } from "interlock/layout/drawings.js";
import { readFile } from "interlock/layout/file.js";
import { contains, overlap } from "interlock/layout/geometry.js";
import { Completion } from "interlock/layout/missing.js";
import { inTheWay } from "interlock/layout/placing.js";
import { ancestorsOf, endsOf, frameOf, isSolid, titleBox } from "interlock/layout/scene.js";
import { renderer } from "interlock/layout/text.js";
import { existingOverlaps, straighten, untangle } from "interlock/layout/untangle.js";

const LINKS = ["bpmn:SequenceFlow", "bpmn:MessageFlow", "bpmn:Association", "bpmn:DataAssociation"];

/** Whether a page shows a scope's contents: as its root, in a pool, or in an expanded subprocess. */
function shows({ root, scene }, scope, waiting) {
  if (scope === root) return true;
  if (waiting.includes(scope)) return shows({ root, scene }, scope.$parent, waiting);
  if (is(scope, "bpmn:SubProcess")) return scene.get(scope)?.kind === "subprocess";
  return scene.shapes.some(
    ({ object }) => object.processRef === scope || (object.$parent === scope && is(object, "bpmn:FlowNode")),
  );
}

/** Draws the nodes and lines that the document lacks. Returns whether it has changed. */
export async function drawMissing(document) {
  const [{ pages, objects }, drawn] = [await readFile(document), drawings(document)];
  const missing = [...objects.values()].filter((object) => !drawn.has(object.id));
  let waiting = missing.filter((object) => is(object, "bpmn:FlowNode"));
  let links = missing.filter((object) => isAny(object, LINKS));
  let changed = false;
  for (const page of pages) {
    const { scene } = page;
    const nodes = waiting.filter((object) => shows(page, object.$parent, waiting));
    const isHere = (end) => scene.get(end) || nodes.includes(end);
    // A message or data that the author left out stays out, unless it belongs to a node that is placed anew.
    const isWanted = (link) =>
      isAny(link, ["bpmn:SequenceFlow", "bpmn:Association"]) ||
      endsOf(link).some((end) => nodes.includes(end));
    const lines = links.filter((link) => endsOf(link).every(isHere) && isWanted(link));
    if (!nodes.length && !lines.length) continue;
    waiting = waiting.filter((object) => !nodes.includes(object));
    links = links.filter((link) => !lines.includes(link));

    const existed = existingOverlaps(scene);
    // A line is still in the file if only the shape at its end was taken out.
    const stranded = [...objects.values()].filter(
      (it) =>
        isAny(it, LINKS) &&
        drawn.has(it.id) &&
        !scene.get(it) &&
        endsOf(it).every(isHere) &&
        endsOf(it).some((end) => nodes.includes(end)),
    );
    const flows = lines.filter((link) => is(link, "bpmn:SequenceFlow") || endsOf(link)[0].attachedToRef);
    new Completion(scene, flows).addNodes(nodes);
    new Completion(scene, [...lines, ...stranded]).connect();
    untangle(scene, existed);
    changed = page.write() || changed;
  }
  return changed;
}

/** Takes out the notes, data and boundary events that lie on something, and returns them. */
function takeOutMisplaced(scene) {
  for (const note of scene.shapes.filter(({ object }) => is(object, "bpmn:TextAnnotation")))
    note.height = Math.max(
      note.height,
      renderer.getTextAnnotationBounds(note, note.object.text ?? "").height,
    );
  const isMisplaced = (shape) => {
    const frame = frameOf(shape);
    const title = shape.host?.kind === "subprocess" && titleBox(shape.host);
    if (title && overlap(title, shape)) return true;
    if (shape.host)
      return scene.shapes.some(
        (it) =>
          it !== shape && it.host === shape.host && Math.hypot(it.x - shape.x, it.y - shape.y) < shape.width,
      );
    if (is(shape.object, "bpmn:FlowNode"))
      return (
        shape.kind !== "subprocess" &&
        !scene.shapes.some((it) => it.host === shape) &&
        frame &&
        !contains(frame, shape)
      );
    return inTheWay(scene, { ...shape, parent: undefined, lane: undefined }, shape, 2).some(
      (it) => it !== shape && !(it.kind === "subprocess" && contains(it, shape)),
    );
  };
  const taken = [];
  for (const shape of scene.shapes.filter(isSolid))
    if (isMisplaced(shape)) {
      taken.push(shape);
      scene.remove(shape);
    }
  return taken;
}

/**
 * Finishes the automatic layout in `document`: it draws what `former` showed and the library left out, and
 * takes out the overlaps.
 */
export async function finish(document, former) {
  const [{ pages, objects }, old] = [await readFile(document), await readFile(former)];
  const drawn = drawings(document);
  const oldShapes = new Map(
    old.pages.flatMap(({ scene }) => scene.shapes.map((it) => [it.object.id, { ...it, scene }])),
  );
  const oldIds = drawings(former);
  const isLost = (object) => oldIds.has(object.id) && !drawn.has(object.id);
  let lost = [...objects.values()].filter(
    (it) => isLost(it) && oldShapes.has(it.id) && !isAny(it, ["bpmn:FlowNode", "bpmn:Lane"]),
  );
  const links = [...objects.values()].filter(
    (it) => isAny(it, LINKS) && (oldIds.has(it.id) || drawn.has(it.id)),
  );

  for (const page of pages) {
    const { scene } = page;
    const scopeOf = (object) =>
      ancestorsOf(object).find((it) => isAny(it, ["bpmn:FlowElementsContainer", "bpmn:Collaboration"]));
    const here = lost.filter(
      (object) =>
        shows(page, scopeOf(object), []) || (is(scopeOf(object), "bpmn:Collaboration") && page === pages[0]),
    );
    lost = lost.filter((object) => !here.includes(object));
    const taken = new Map(takeOutMisplaced(scene).map((shape) => [shape.object, shape]));
    const sizeOf = (object) => {
      const shape = taken.get(object) ?? oldShapes.get(object.id);
      const height = is(object, "bpmn:TextAnnotation")
        ? renderer.getTextAnnotationBounds(shape, object.text ?? "").height
        : 0;
      return { width: shape.width, height: Math.max(shape.height, height) };
    };
    const [groups, others] = [true, false].map((wanted) =>
      here.filter((it) => is(it, "bpmn:Group") === wanted),
    );
    const labels = scene.labels.splice(0);
    straighten(scene);
    scene.labels = labels.map((label) => Object.assign(label, { isLoose: true }));
    const completion = new Completion(scene, links);
    completion.addNodes([...taken.keys(), ...others], sizeOf);
    completion.connect();
    untangle(scene);
    for (const group of groups) {
      const box = oldShapes.get(group.id);
      const members = box.scene.shapes.filter((it) => it.object.id !== group.id && contains(box, it));
      completion.addGroup(
        group,
        members.map((it) => objects.get(it.object.id)),
        sizeOf(group),
      );
    }
    if (groups.length) {
      completion.connect();
      untangle(scene);
    }
    page.write();
  }
}
