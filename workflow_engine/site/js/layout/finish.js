// Finishes an automatic layout: it draws what the library left out, and takes out the overlaps.
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";
import { Completion } from "interlock/layout/completion.js";
import { drawings } from "interlock/layout/drawings.js";
import { readFile } from "interlock/layout/file.js";
import { contains, distance, end, mid, overlap, X, Y } from "interlock/layout/geometry.js";
import { inTheWay } from "interlock/layout/placing.js";
import { makeRoom } from "interlock/layout/room.js";
import {
  ancestorsOf,
  frameOf,
  HEADER,
  isBand,
  isLink,
  isSolid,
  scopeOf,
  titleBox,
} from "interlock/layout/scene.js";
import { renderer } from "interlock/layout/text.js";
import { straighten, untangle } from "interlock/layout/untangle.js";

const EVENT_SPACING = 46;

/** The size that a shape had, or for a note the size that its text needs. */
function sizeOf({ object, width, height }) {
  if (!is(object, "bpmn:TextAnnotation")) return { width, height };
  const needed = renderer.getTextAnnotationBounds({ width, height }, object.text ?? "");
  return { width, height: Math.max(height, needed.height) };
}

/** The library lets a row of boundary events hang over the ends of its step, so the step grows to hold them. */
function fitBoundaryEvents(scene) {
  const attached = scene.shapes.filter((shape) => shape.host);
  for (const row of Map.groupBy(attached, ({ host, y }) => `${host.object.id} ${y}`).values()) {
    const [{ host }] = row.sort((a, b) => a.x - b.x);
    if (mid(row[0], X) >= host.x && mid(row.at(-1), X) <= end(host, X)) continue;
    makeRoom(scene, X, mid(host, X), Math.max(0, row.length * EVENT_SPACING - host.width), host);
    for (const [index, event] of row.entries())
      event.x = Math.round(host.x + ((index + 0.5) * host.width) / row.length - event.width / 2);
    for (const line of scene.lines)
      if (row.includes(line.source) || row.includes(line.target)) line.isLoose = true;
  }
}

/** Gives each lane a header beside that of the lane it is in, and each header the length that its name needs. */
function fitHeaders(scene) {
  const bands = scene.shapes.filter((it) => isBand(it) && !it.isEmpty);
  for (const band of bands.sort((a, b) => ancestorsOf(a.object).length - ancestorsOf(b.object).length)) {
    const { parent } = band;
    if (parent?.kind === "lane" && band.x < parent.x + HEADER) {
      const isFirst = !bands.some((it) => it.kind === "lane" && it.x === parent.x + HEADER);
      if (isFirst) makeRoom(scene, X, parent.x + HEADER, HEADER);
      Object.assign(band, { x: parent.x + HEADER, width: parent.width - HEADER });
    }
    const overflows = () => titleBox(band)?.width > HEADER;
    for (let step = 0; step < 5 && overflows(); step++) makeRoom(scene, Y, end(band, Y) - 1, 40);
  }
}

function isMisplaced(scene, shape) {
  const { host, object } = shape;
  if (host) {
    const title = host.kind === "subprocess" && titleBox(host);
    const isTooNear = (it) => it !== shape && it.host === host && distance(it, shape) < shape.width;
    return (title && overlap(title, shape)) || scene.shapes.some(isTooNear);
  }
  if (is(object, "bpmn:FlowNode")) {
    const isOutside = frameOf(shape) && !contains(frameOf(shape), shape);
    return isOutside && !scene.shapes.some((it) => it.host === shape);
  }
  const isUnder = (it) => it !== shape && !(it.kind === "subprocess" && contains(it, shape));
  return inTheWay(scene, { object }, shape, 2).some(isUnder);
}

/** `lost` has the shapes that the library left out, as they were; a group has its `members`. */
function finishScene(scene, lost, links) {
  const wanted = new Map(lost.filter((it) => !it.members?.length).map((it) => [it.object, sizeOf(it)]));
  fitBoundaryEvents(scene);
  fitHeaders(scene);
  for (const shape of scene.shapes.filter(isSolid)) {
    Object.assign(shape, sizeOf(shape));
    if (!isMisplaced(scene, shape)) continue;
    wanted.set(shape.object, sizeOf(shape));
    scene.remove(shape);
  }
  // The mark of a default flow should not seem to belong to another branch too.
  for (const branches of Map.groupBy(scene.lines, (line) => line.source).values()) {
    const fallback = branches.find((line) => line.object === line.source.object.default);
    const sharing = branches.filter((line) => fallback && !distance(line.points[0], fallback.points[0]));
    if (sharing.length > 1) for (const line of sharing) line.isLoose = true;
  }
  const labels = scene.labels.splice(0);
  straighten(scene);
  scene.labels = labels.map((label) => Object.assign(label, { isLoose: true }));
  const completion = new Completion(scene, links);
  completion.addNodes([...wanted.keys()], wanted);
  completion.connect();
  untangle(scene);

  const groups = lost.filter((it) => it.members?.length);
  if (!groups.length) return;
  for (const group of groups) completion.addGroup(group.object, group.members, sizeOf(group));
  completion.connect();
  untangle(scene);
}

/** `document` has the library's layout, and `former` the one before it. */
export async function finish(document, former) {
  const [{ pages, objects }, old] = [await readFile(document), await readFile(former)];
  const [drawn, drawnBefore] = [drawings(document), drawings(former)];
  const current = ({ object }) => objects.get(object.id);
  const lost = new Map();
  for (const { shapes } of old.pages.map((page) => page.scene))
    for (const shape of shapes) {
      if (drawn.has(shape.object.id) || isAny(shape.object, ["bpmn:FlowNode", "bpmn:Lane"])) continue;
      const held = shape.kind === "group" ? shapes.filter((it) => it !== shape && contains(shape, it)) : [];
      if (current(shape))
        lost.set(current(shape), { ...shape, object: current(shape), members: held.map(current) });
    }
  const links = [...objects.values()].filter(
    (it) => isLink(it) && (drawn.has(it.id) || drawnBefore.has(it.id)),
  );

  for (const page of pages) {
    // A collaboration without pools has no diagram of its own any more.
    const belongs = (scope) => page.shows(scope) || !pages.some((other) => other.shows(scope));
    const here = [...lost.values()].filter(({ object }) => belongs(scopeOf(object)));
    for (const { object } of here) lost.delete(object);
    finishScene(page.scene, here, links);
    page.write();
  }
}
