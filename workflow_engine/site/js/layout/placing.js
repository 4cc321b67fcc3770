// Finds a place for a new shape among those that are drawn, and makes room for it there.
import { is } from "bpmn-js/lib/util/ModelUtil";
import {
  across,
  around,
  contains,
  cuts,
  end,
  grown,
  mid,
  overlap,
  segments,
  straddles,
  X,
  Y,
} from "interlock/layout/geometry.js";
import { makeRoom } from "interlock/layout/room.js";
import { frameOf, HEADER, isBand, isInside, titleBox } from "interlock/layout/scene.js";
import { firstThatWorks } from "interlock/layout/untangle.js";

const GAP = 50;
/** The free space around a new shape, and what it opens up when it has to make room. */
const CLEARANCE = 18;
const ROOM = 40;
const ORIGIN = { x: 150, y: 110 };

const isArtifact = ({ object }) => !is(object, "bpmn:FlowNode");
const centredOn = (shape, other, axis) => Math.round(mid(other, axis) - shape[axis.size] / 2);

/** The part of a frame that its contents may take. */
function interior(frame) {
  const box = grown(frame, -CLEARANCE);
  const axis = isBand(frame) ? frame.along : Y;
  const header = isBand(frame) ? HEADER : (titleBox(frame)?.height ?? 0);
  return { ...box, [axis.start]: box[axis.start] + header, [axis.size]: box[axis.size] - header };
}

/** The shapes that are too near to a box, were the shape there. */
export function inTheWay(scene, shape, box, clearance = CLEARANCE) {
  const [space, frame] = [grown(box, clearance), frameOf(shape)];
  const isAround = (other) => other === frame || isInside(shape, other) || isInside(frame, other);
  const blocks = (other) => {
    if (other === shape || isAround(other) || other.kind === "group") return false;
    if (isBand(other))
      return other.kind === "lane" || isArtifact(shape) ? straddles(space, other) : overlap(space, other);
    return overlap(space, other);
  };
  return scene.shapes.filter(blocks);
}

/** The same, with the labels and the parts of lines. */
function crowding(scene, shape, box) {
  const space = grown(box, CLEARANCE);
  const parts = scene.lines.flatMap((line) => segments(line.points)).filter((part) => cuts(part, space));
  return [...inTheWay(scene, shape, box), ...scene.labels.filter((it) => overlap(it, box, 6)), ...parts];
}

/** Pushes away, along an axis, what is in the way of a box, and the far border of its frame. */
function push(scene, shape, box, axis) {
  const frame = frameOf(shape);
  const at = Math.min(box[axis.start] - CLEARANCE, frame ? end(frame, axis) - 1 : Infinity);
  const movers = crowding(scene, shape, box).filter(
    (it) => it.axis !== axis && mid(it.owner?.width ? it.owner : it, axis) > at,
  );
  const nearest = Math.min(...movers.map((it) => it[axis.start]), frame ? end(frame, axis) + 10 : Infinity);
  const amount = end(box, axis) + (axis === X ? GAP : ROOM) - nearest;
  if (amount > 0 && (movers.length || end(box, axis) > end(interior(frame), axis)))
    makeRoom(scene, axis, at, amount);
}

/** Moves a frame's two borders on an axis away from a box, which keeps its place among the frame's contents. */
function widen(scene, frame, box, axis) {
  const before = interior(frame)[axis.start] - box[axis.start];
  if (before > 0) {
    makeRoom(scene, axis, frame[axis.start] + 5, before + 8);
    box[axis.start] += Math.ceil(before + 8);
  }
  const after = end(box, axis) - end(interior(frame), axis);
  if (after > 0) makeRoom(scene, axis, end(frame, axis) - 1, after + 8);
}

/**
 * The axis along which the flow runs here, and the `column` on it at which the node starts. What follows
 * moves on, so that the flow keeps its direction. `lead` is the length that the flow's label needs.
 */
function openColumn(scene, shape, { before, after, lead }) {
  const [frame, near, gap] = [frameOf(shape), before ?? after, Math.max(GAP, lead)];
  const isInColumn = before && after && mid(after, X) > before.x && mid(after, X) < end(before, X);
  const isLinked = scene.lines.some((it) => it.source === before && it.target === after);
  const isDown = isInColumn ? after.y > before.y && !isLinked : frame?.along === Y && !before?.host;
  const axis = isDown && before ? Y : X;
  const { start, size } = axis;

  if (!before || (after && end(after, axis) < before[start] - (before.host ? GAP : 0))) {
    const column = () => near[start] - gap - shape[size];
    const lacking = !before && frame ? interior(frame)[start] - column() : 0;
    if (lacking > 0) makeRoom(scene, axis, near[start] - 1, lacking + CLEARANCE);
    return { axis, column: column(), isBack: true };
  }
  const from = before.host ? mid(before, axis) : end(before, axis);
  const column = Math.round(from + gap);
  const lacking = after && mid(after, axis) > from ? column + shape[size] + GAP - after[start] : 0;
  if (lacking > 0) makeRoom(scene, axis, Math.min(from + 1, after[start]), lacking);
  return { axis, column, isBack: false };
}

/**
 * Spots for a node that follows `before` and leads to `after`, the best first. Each has the axes along
 * which it `pushes` what is in the way, and perhaps one on which it `widens` its frame.
 */
function* spotsInFlow(scene, shape, { before, after }, { axis, column, isBack }) {
  const [frame, near, side] = [frameOf(shape), before ?? after, across(axis)];
  const spot = (row, ...pushes) => ({ [axis.start]: column, [side.start]: Math.round(row), pushes });
  const forks = before?.host || scene.lines.some((it) => it.source === before && it.kind === "sequence");
  const inLine = (forks ? [after, before] : [before, after]).filter((it) => it && !it.host);
  const fitsFrame = (row) =>
    !frame ||
    (row + shape[side.size] / 2 > frame[side.start] && row + shape[side.size] / 2 < end(frame, side));
  for (const row of inLine.map((it) => centredOn(shape, it, side)).filter(fitsFrame)) {
    yield { ...spot(row), widens: side };
    if (!isBack) yield { ...spot(row, axis), widens: side };
  }

  let below = Math.max(
    end(near, side) + ROOM,
    mid(near, side) + (before?.host ? 90 : 120) - shape[side.size] / 2,
  );
  const above = 2 * mid(near, side) - below - shape[side.size];
  if (frame && !fitsFrame(centredOn(shape, near, side))) {
    // The node is in another lane than its neighbour. It lines up with a node there if it can.
    const rows = scene.shapes
      .filter((it) => it.lane === frame && !it.host)
      .map((it) => centredOn(shape, it, side));
    const sorted = [...new Set([...rows, centredOn(shape, frame, side)])].sort(
      (a, b) => Math.abs(a - below) - Math.abs(b - below),
    );
    for (const pushes of [[], [axis]]) for (const row of sorted) yield spot(row, ...pushes);
    below = Math.max(interior(frame)[side.start], end(frame, side) - CLEARANCE);
  }
  const isOnTop = before?.host && mid(before, side) < mid(before.host, side);
  if (isOnTop) yield spot(above);
  for (const extra of [0, 20, 40]) yield spot(below + extra);
  if (!before?.host) yield spot(above);
  for (const pushes of [[side], [axis], [side, axis]])
    for (let extra = 0; extra <= 120; extra += 20) yield spot(below + extra, ...pushes);
}

/** Spots for a note or data, around the element that it belongs to. */
function* spotsAround(shape, partner) {
  const x = centredOn(shape, partner, X);
  for (const reach of [ROOM, 2 * ROOM, 4 * ROOM])
    for (const offset of [0, 1, -1, 2, -2].map((it) => it * (shape.width + ROOM)))
      for (const y of [partner.y - reach - shape.height, end(partner, Y) + reach])
        yield { x: x + offset, y, pushes: [] };
  for (const pushes of [[Y], [Y, X]]) yield { x, y: end(partner, Y) + ROOM, pushes };
}

/** The spot under everything else in the shape's frame. */
function lastSpot(scene, shape, x) {
  const frame = frameOf(shape);
  const others = scene.shapes.filter((it) => !frame || (!isBand(it) && it !== frame && contains(frame, it)));
  const labels = scene.labels.filter((it) => others.includes(it.owner));
  const corner = frame ? grown(interior(frame), -CLEARANCE) : others.length ? around(others) : ORIGIN;
  const top = frame ? Math.max(interior(frame).y, centredOn(shape, frame, Y)) : corner.y;
  const y = others.length ? end(around([...others, ...labels]), Y) + ROOM : top;
  return { x: Math.max(x ?? corner.x, frame ? corner.x : -Infinity), y, pushes: [Y, X] };
}

/** Returns the box for a shape that is not yet in the scene, having made room for it. */
export function findPlace(scene, shape, neighbours) {
  const near = neighbours.before ?? neighbours.after;
  const spots = [];
  if (near && isArtifact(shape)) spots.push(...spotsAround(shape, around(near.points ?? [near])));
  else if (near) spots.push(...spotsInFlow(scene, shape, neighbours, openColumn(scene, shape, neighbours)));
  let box;
  const take = ({ x, y, pushes, widens }) => {
    box = { x, y, width: shape.width, height: shape.height };
    if (widens && frameOf(shape)) widen(scene, frameOf(shape), box, widens);
    for (const axis of pushes) push(scene, shape, box, axis);
  };
  const frame = frameOf(shape);
  const isInFrame = () => !frame || contains(interior(frame), box);
  const tries = spots.map((spot) => () => take(spot));
  const found =
    firstThatWorks(scene, tries, () => isInFrame() && !crowding(scene, shape, box).length) ||
    // Lines and labels can give way afterwards.
    firstThatWorks(scene, tries, () => isInFrame() && !inTheWay(scene, shape, box).length);
  if (!found) take(lastSpot(scene, shape, spots[0]?.x));
  return box;
}
