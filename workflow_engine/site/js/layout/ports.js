// The points at which a line may leave or reach a shape, and how much each is disliked.
import {
  across,
  along,
  boxOf,
  centre,
  clamp,
  distance,
  end,
  least,
  mid,
  segments,
  X,
  Y,
} from "interlock/layout/geometry.js";
import { DIRECTIONS } from "interlock/layout/grid.js";
import { isRound } from "interlock/layout/scene.js";

/** By kind of line, the cost of the right, bottom, left and top side of its source and of its target. */
const SIDES = {
  sequence: { source: [0, 50, 160, 60], target: [160, 50, 0, 60] },
  message: { source: [70, 0, 70, 0], target: [70, 0, 70, 0] },
  association: { source: [20, 0, 20, 0], target: [20, 0, 20, 0] },
  evidence: { source: [150, 0, 150, 0], target: [150, 0, 150, 0] },
};
/** A branch leaves a gateway at its top or bottom as readily as at its right. */
const GATEWAY_SIDES = { source: [5, 0, 160, 5], target: [160, 0, 5, 5] };
const CORNER = 12;
const SPACING = 16;

/** The box that a line ends on. For an association that points at a flow, it is a point of that flow. */
function boxAt(item) {
  if (!item.points) return item;
  const longest =
    least(segments(item.points), ({ from, to }) => 1 / distance(from, to)) ?? segments(item.points)[0];
  const { x, y } = along(longest, distance(longest.from, longest.to) / 2);
  return boxOf({ x: Math.round(x), y: Math.round(y) });
}

/** Where on a side a line may end, as [coordinate, cost]. The middle is best, except for evidence. */
function placesOn(shape, axis, facing, kind) {
  const middle = mid(shape, axis);
  if (!shape[axis.size]) return [[middle, 0]];
  if (isRound(shape)) return [0, -10, 10].map((offset) => [middle + offset, offset ? 260 : 0]);
  const fitted = (value) => clamp(value, shape[axis.start] + CORNER, end(shape, axis) - CORNER);
  const opposite = fitted(facing[axis.start]);
  const steps = [0, 1, -1, 2, -2, 3, -3].map((step) => step * SPACING);
  if (shape.kind === "pool") return steps.map((step) => [fitted(opposite + step), 0]);
  const costOf = (place) => {
    const offset = Math.abs(place - middle);
    if (kind === "evidence") return 1.2 * Math.abs(offset - SPACING);
    if (kind === "sequence") return offset && 50 + 1.2 * offset;
    return offset && 10 + offset * (shape.kind === "box" ? 1.2 : 0.1);
  };
  return [...steps.map((step) => fitted(middle + step)), opposite].map((place) => [place, costOf(place)]);
}

/** How far inside its box the outline of a circle or a diamond is, at `offset` from the middle of a side. */
function depthOf(shape, offset) {
  if (shape.kind === "gateway") return Math.abs(offset);
  const radius = shape.width / 2;
  return shape.kind === "event" ? radius - Math.sqrt(Math.max(0, radius ** 2 - offset ** 2)) : 0;
}

/** The ports of a line's "source" or "target". Each lies on the shape's box, and has a `tip` on its outline. */
export function portsOf(line, role) {
  const shape = boxAt(line[role]);
  const facing = centre(boxAt(role === "source" ? line.target : line.source));
  const isFlow = line.kind === "sequence";
  const sides = (isFlow && shape.kind === "gateway" ? GATEWAY_SIDES : SIDES[line.kind])[role];
  const isUpright = isFlow && shape.parent?.along === Y;
  return DIRECTIONS.flatMap((way, direction) => {
    // A line back to its own shape goes around a corner.
    if (line.source === line.target && Boolean(way.x) !== (role === "source")) return [];
    const [axis, outwards] = way.x ? [X, way.x] : [Y, way.y];
    const border = outwards > 0 ? end(shape, axis) : shape[axis.start];
    const side = across(axis);
    // A boundary event's flow leads straight away from its step.
    const leavesHost =
      shape.host &&
      Math.abs(mid(shape, axis) - (outwards > 0 ? end(shape.host, axis) : shape.host[axis.start])) < 12;
    const sideCost = shape.host ? (leavesHost ? 0 : 150) : sides[isUpright ? direction ^ 1 : direction];
    // `requires` arches over the steps and `verifies` under them, where both are free.
    const preference = line.side && way.y !== line.side ? 40 : 0;
    return placesOn(shape, side, facing, line.kind).map(([place, cost]) => {
      const port = { [axis.start]: border, [side.start]: Math.round(place) };
      const tip = {
        ...port,
        [axis.start]: border - outwards * Math.round(depthOf(shape, place - mid(shape, side))),
      };
      return { ...port, tip, direction, cost: cost + sideCost + preference };
    });
  });
}
