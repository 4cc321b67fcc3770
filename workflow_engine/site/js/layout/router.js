// Routes a line around shapes, labels and other lines. Layout, the canvas and the evidence arcs all use it.
import {
  across,
  alongside,
  around,
  boxOf,
  contains,
  cuts,
  end,
  grown,
  mid,
  overlap,
  segments,
  X,
  Y,
} from "interlock/layout/geometry.js";
import { BEND, Grid } from "interlock/layout/grid.js";
import { portsOf } from "interlock/layout/ports.js";
import {
  areRelated,
  HEADER,
  isBand,
  isFrame,
  isInside,
  isRound,
  isSolid,
  titleBox,
} from "interlock/layout/scene.js";

/** How far from its ends a route is looked for. The wider search is made only if the first is blocked. */
const REACHES = [140, 700];
const CLEARANCE = 22;
const LINE_SPACING = 14;
/** Costs, in pixels of detour: for each pixel of a line, and for each crossing. */
const [FORBIDDEN, ON_LINE, ON_LABEL, NEAR, IN_OTHER_POOL] = [150, 60, 5, 3, 0.2];
const CROSSING = 110;
const BLOCKED = 600;

const widened = (box, axis, by) => (axis === X ? grown(box, 0, by) : grown(box, by, 0));
const holdsAnEnd = (frame, { source, target }) => isInside(source, frame) || isInside(target, frame);

/** Whether a line has to stay out of a shape. A message may cross a pool that lies in its way. */
function blocks(shape, line) {
  if (isSolid(shape)) return true;
  const isEnd = shape === line.source || shape === line.target;
  return (shape.kind === "subprocess" || isEnd) && isFrame(shape) && !holdsAnEnd(shape, line);
}

/** The pool or subprocess that a sequence flow has to stay in. */
function limitOf({ kind, source, target }) {
  const { parent } = source;
  const holdsBoth = kind === "sequence" && parent && contains(parent, around([source, target]));
  return holdsBoth ? parent : undefined;
}

/** What a line runs through or along that it should not: shapes, titles, other lines, and its own frame. */
export function obstaclesOn(scene, line) {
  const [parts, reach] = [segments(line.points), grown(around(line.points), 5)];
  const passes = (box) => box && parts.some((part) => cuts(part, box));
  const shapes = scene.shapes.filter((shape) => {
    if (!overlap(shape, reach)) return false;
    if (!blocks(shape, line)) return isFrame(shape) && passes(titleBox(shape));
    const isEnd = shape === line.source || shape === line.target;
    return passes(grown(shape, isEnd ? (isRound(shape) ? -shape.width / 4 : -2) : 1));
  });
  const runsAlong = (other) => segments(other.points).some((a) => parts.some((b) => alongside(a, b, 4)));
  const lines = scene.lines.filter((other) => other !== line && runsAlong(other) && !areRelated(line, other));
  const limit = limitOf(line);
  return [...shapes, ...lines, ...(limit && !contains(limit, around(line.points)) ? [limit] : [])];
}

/** How hard a route is to follow: its length, with its bends and crossings as detours. */
export function effortOf(scene, line) {
  const parts = segments(line.points);
  const others = scene.lines.filter((it) => it !== line && !areRelated(line, it));
  const crossed = others.flatMap((it) => segments(it.points).filter((a) => parts.some((b) => overlap(a, b))));
  return parts.reduce((sum, part) => sum + part.width + part.height + BEND, crossed.length * CROSSING);
}

/** The areas that cost extra, as {box, rate, axis}, and the coordinates at which it is worth turning. */
function survey(scene, line, area, labelRate) {
  const [zones, turns] = [[], { x: [], y: [] }];
  const avoid = (box, rate, clearance) => {
    for (const axis of [X, Y]) {
      zones.push({ box, rate, axis });
      if (clearance) turns[axis.start].push(box[axis.start] - clearance, end(box, axis) + clearance);
    }
  };
  const keepOff = (part, rate) => {
    const band = (by) => widened(part, part.axis, by);
    zones.push(
      { box: band(5), rate, axis: part.axis },
      { box: band(LINE_SPACING - 1), rate: 1, axis: part.axis },
    );
    const { start } = across(part.axis);
    turns[start].push(part[start] - LINE_SPACING, part[start] + LINE_SPACING);
  };

  for (const shape of scene.shapes.filter((it) => overlap(it, area))) {
    if (blocks(shape, line)) {
      const isEnd = shape === line.source || shape === line.target;
      const isBesideEnd = shape.host || shape === line.source.host;
      avoid(isEnd || isBesideEnd ? shape : grown(shape, 2), FORBIDDEN);
      // Running close by costs, and coming straight at it does not.
      for (const axis of [X, Y]) {
        zones.push({ box: widened(shape, axis, CLEARANCE - 6), rate: isEnd ? 3 * NEAR : NEAR, axis });
        turns[axis.start].push(shape[axis.start] - CLEARANCE, end(shape, axis) + CLEARANCE);
      }
      continue;
    }
    const { x, y, width, height } = shape;
    for (const top of [y, y + height]) keepOff({ x, y: top, width, height: 0, axis: X }, 2 * NEAR);
    for (const left of [x, x + width]) keepOff({ x: left, y, width: 0, height, axis: Y }, 2 * NEAR);
    if (shape.kind === "pool" && !holdsAnEnd(shape, line)) avoid(shape, IN_OTHER_POOL);
    if (isBand(shape) && !shape.isEmpty) avoid({ ...boxOf(shape), [shape.along.size]: HEADER }, NEAR);
    const title = isFrame(shape) && titleBox(shape);
    if (title) avoid(grown(title, 2), FORBIDDEN, 8);
  }
  for (const label of scene.labels)
    if (label.owner !== line && overlap(label, area)) avoid(grown(label, 3), labelRate(label), 4);
  for (const other of scene.lines) {
    if (other === line) continue;
    if (areRelated(line, other)) {
      // A side of its own is clearer, above all where the other flow bears the mark of the default.
      const forks = other.source === line.source;
      const isDefault = forks && [line.object, other.object].includes(line.source.object.default);
      avoid(grown(boxOf(other.points.at(forks ? 0 : -1)), 5), (isDefault ? 120 : 25) / 5);
    }
    for (const part of segments(other.points)) {
      if (!part.axis || !overlap(part, area)) continue;
      const side = across(part.axis);
      if (areRelated(line, other)) turns[side.start].push(part[side.start]);
      else {
        keepOff(part, ON_LINE);
        zones.push({ box: grown(part, 0.5), rate: CROSSING, axis: side });
      }
    }
  }
  return { zones, turns };
}

function search(scene, line, reach, labelRate) {
  const [starts, goals] = [portsOf(line, "source"), portsOf(line, "target")];
  const ports = [...starts, ...goals];
  const [area, limit] = [grown(around(ports), reach), limitOf(line)];
  const { zones, turns } = survey(scene, line, area, labelRate);
  const [from, to] = [around(starts), around(goals)];
  const [lines, halfway] = [{}, {}];
  for (const axis of [X, Y]) {
    const [first, second] = mid(from, axis) < mid(to, axis) ? [from, to] : [to, from];
    halfway[axis.start] = Math.round((end(first, axis) + second[axis.start]) / 2);
    const fits = (value) =>
      [area, limit ?? area].every((box) => value > box[axis.start] && value < end(box, axis));
    const free = [...turns[axis.start].map(Math.round), halfway[axis.start]].filter(fits);
    lines[axis.start] = [...new Set([...free, ...ports.map((it) => it[axis.start])])].sort((a, b) => a - b);
  }
  const grid = new Grid(lines);
  for (const { box, axis, rate } of zones) grid.charge(box, axis, rate);
  // Of routes that are otherwise equal, the one that turns halfway between its ends looks best.
  for (const axis of [X, Y]) {
    const { start, size } = across(axis);
    grid.charge(area, axis, 0.02);
    grid.charge({ ...area, [start]: halfway[start] - 0.5, [size]: 1 }, axis, -0.02);
  }
  const found = grid.search(starts, goals);
  return found && { points: [found.start.tip, ...found.corners, found.goal.tip], cost: found.cost };
}

/**
 * The points of the best route for a line, which need not be in the scene. A label can usually move aside,
 * so it is avoided only by a short detour, unless `isFixed` holds for it.
 */
export function route(scene, line, isFixed = () => false) {
  const givesWay = ({ mark, owner }) => mark || owner === line.source || owner === line.target;
  const labelRate = (label) => (isFixed(label) ? ON_LINE : ON_LABEL / (givesWay(label) ? 8 : 1));
  let found;
  for (const reach of REACHES) {
    found = search(scene, line, reach, labelRate) ?? found;
    const length = found && segments(found.points).reduce((sum, it) => sum + it.width + it.height, 0);
    if (found && found.cost < 2 * length + BLOCKED) break;
  }
  return found?.points ?? [portsOf(line, "source")[0].tip, portsOf(line, "target")[0].tip];
}
