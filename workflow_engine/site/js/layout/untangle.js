// Takes the overlaps out of a scene: it routes lines anew, moves labels, and makes room where that is not enough.
import { across, around, distance, end, mid, X, Y } from "interlock/layout/geometry.js";
import {
  obstaclesNear,
  obstaclesUnder,
  ownSegments,
  place,
  placeMarks,
  sizesOf,
  spotsFor,
} from "interlock/layout/labels.js";
import { makeRoom } from "interlock/layout/room.js";
import { effortOf, obstaclesOn, route } from "interlock/layout/router.js";
import { isSolid } from "interlock/layout/scene.js";

const ROUNDS = 6;
const ROOM_FOR_A_LINE = 30;
const MOST_DETOURS = 6;

/** New lines give way to old ones, and associations and messages to sequence flows. */
const rankOf = (line) => (line.isLoose ? 0 : 3) + ["association", "message", "sequence"].indexOf(line.kind);
/** The labels with the fewest spots choose first. */
const labelRank = ({ owner }) => (owner.host ? 0 : isSolid(owner) && !owner.points ? 1 : 2);

/** Notes the overlaps that a scene has. Returns whether a line or a label already had one with an obstacle. */
export function existingOverlaps(scene) {
  // Captions and numbers are made anew each time that they are placed.
  const keyOf = (item) => (item.mark ? `${item.mark} ${item.owner.object.id}` : item);
  const known = new Map(scene.lines.map((line) => [line, obstaclesOn(scene, line)]));
  for (const label of scene.labels) known.set(label, obstaclesUnder(scene, label));
  for (const mark of placeMarks(scene)) known.set(keyOf(mark), obstaclesUnder(scene, mark));
  return (item, obstacle) => Boolean(known.get(keyOf(item))?.some((it) => keyOf(it) === keyOf(obstacle)));
}

/** Routes a line anew. Its label, and any association that points at it, follow later. */
function reroute(scene, line, isFixed) {
  Object.assign(line, { points: route(scene, line, isFixed), isLoose: false });
  for (const label of scene.labels) if (label.owner === line) label.isLoose = true;
  for (const other of scene.lines) if (other.source === line || other.target === line) other.isLoose = true;
}

/** Makes the first of some changes after which `succeeds` holds, and returns whether there was one. */
export function firstThatWorks(scene, changes, succeeds) {
  let restore;
  for (const change of changes) {
    restore ??= scene.remember();
    change();
    if (succeeds()) return true;
    restore();
  }
  return false;
}

/** Opens a strip on one side of a shape. */
function* roomAround(scene, shape, sizeOn) {
  for (const axis of [Y, X])
    for (const at of [end(shape, axis), shape[axis.start] - 1])
      yield () => makeRoom(scene, axis, at, sizeOn(axis));
}

function* roomForLine(scene, line) {
  const ends = [line.source, line.target].filter((it) => !it.points);
  const changes = ends.flatMap((shape) => [...roomAround(scene, shape, () => ROOM_FOR_A_LINE)]);
  yield* changes;
  yield () => {
    for (const shape of ends) for (const change of roomAround(scene, shape, () => ROOM_FOR_A_LINE)) change();
  };
}

function* roomForLabel(scene, label) {
  const { owner } = label;
  const size = sizesOf(label)[0];
  const needed = (axis) => size[axis.size] + 16;
  if (owner.points) {
    const parts = ownSegments(scene, owner).toSorted((a, b) => (b.axis === X) - (a.axis === X));
    for (const part of parts) {
      const axis = part.width < part.height ? Y : X;
      const [side, lacking] = [across(axis), needed(axis) + 8 - distance(part.from, part.to)];
      const lengthen = (amount) => makeRoom(scene, axis, mid(part, axis), amount);
      const widen = (offset) => makeRoom(scene, side, mid(part, side) + offset, needed(side));
      if (lacking > 0) yield () => lengthen(lacking);
      yield () => widen(-2);
      yield () => widen(2);
      yield () => lengthen(needed(axis));
      yield () => [widen(-2), lengthen(needed(axis))];
    }
    return;
  }
  for (const share of [0.3, 0.6, 1]) yield* roomAround(scene, owner, (axis) => share * needed(axis));
  // The step grows, so that its boundary events move apart.
  const beside = (offset) => makeRoom(scene, X, mid(owner, X) + offset, needed(X), owner.host);
  for (const offset of [1, -1]) yield () => beside(offset);
  for (const at of [() => end(owner, Y), () => owner.y - 1])
    for (const offset of [1, -1]) yield () => [makeRoom(scene, Y, at(), needed(Y)), beside(offset)];
}

/** Puts a label where only lines are in its way, and leads those around it. */
function* detours(scene, label) {
  const spots = spotsFor(scene, label);
  const under = obstaclesNear(scene, label, around(spots));
  const isDetourable = (it) => it.points && it !== label.owner;
  for (const spot of spots.filter((it) => under(it).every(isDetourable)).slice(0, MOST_DETOURS)) {
    const lines = under(spot);
    yield () => {
      Object.assign(label, spot);
      for (const line of lines) reroute(scene, line, () => true);
      if (lines.some((line) => obstaclesOn(scene, line).length)) label.isBlocked = true;
    };
  }
}

function clearLine(scene, line) {
  const isClear = () => {
    reroute(scene, line);
    return !obstaclesOn(scene, line).length;
  };
  if (!isClear()) firstThatWorks(scene, roomForLine(scene, line), isClear);
}

function clearLabel(scene, label) {
  Object.assign(label, { isLoose: false, isBlocked: false });
  const isClear = () => !label.isBlocked && place(scene, label);
  return (
    isClear() ||
    firstThatWorks(scene, roomForLabel(scene, label), isClear) ||
    firstThatWorks(scene, detours(scene, label), isClear)
  );
}

/** Takes a simpler route for each line that has one. */
export function straighten(scene) {
  const isBent = ({ kind, points }) => points.length > (kind === "sequence" ? 3 : 2);
  for (const line of scene.lines.filter(isBent)) {
    const simpler = { ...line, points: route(scene, line) };
    const others = { ...scene, lines: scene.lines.filter((it) => it !== line) };
    if (effortOf(others, simpler) < effortOf(others, line) - 20 && !obstaclesOn(others, simpler).length)
      reroute(scene, line);
  }
}

/** Leaves alone the overlaps for which `existed` holds. What is marked `isLoose` is placed anew in any case. */
export function untangle(scene, existed = () => false) {
  const hopeless = new Set();
  // Captions and numbers give way to names by themselves.
  const isTangled = (item, obstacles) =>
    obstacles.some((it) => !existed(item, it) && !(it.mark && !item.mark));
  for (let round = 0; round < ROUNDS; round++) {
    let changed = false;
    for (const line of scene.lines.toSorted((a, b) => rankOf(a) - rankOf(b))) {
      if (!line.isLoose && (hopeless.has(line) || !isTangled(line, obstaclesOn(scene, line)))) continue;
      clearLine(scene, line);
      if (round > 1 && obstaclesOn(scene, line).length) hopeless.add(line);
      changed = true;
    }
    // A name that has no spot yet must not keep others from theirs.
    const names = scene.labels.filter((it) => !it.mark);
    scene.labels = names.filter((it) => !it.isLoose);
    for (const label of names.toSorted((a, b) => labelRank(a) - labelRank(b))) {
      if (!label.isLoose && (hopeless.has(label) || !isTangled(label, obstaclesUnder(scene, label))))
        continue;
      if (!scene.labels.includes(label)) scene.labels.push(label);
      if (!clearLabel(scene, label) && round > 1) hopeless.add(label);
      changed = true;
    }
    for (const mark of placeMarks(scene))
      if (isTangled(mark, obstaclesUnder(scene, mark)) && clearLabel(scene, mark)) changed = true;
    if (!changed) return;
  }
}
