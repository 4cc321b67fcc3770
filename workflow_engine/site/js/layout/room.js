// Opens an empty strip across a diagram, as the space tool does. Everything keeps its order and its alignment.
import { centre, end, mid, nearest, segments } from "interlock/layout/geometry.js";
import { HEADER, isBand, isInside, isSolid } from "interlock/layout/scene.js";

/** Lanes that are drawn by hand often overlap, or miss each other, by a pixel or two. */
const SLACK = 3;

/**
 * Moves what lies beyond `at` on an axis by `amount`. Frames across the strip grow, and so does the shape
 * `stretched`. A straight line whose two ends part company is marked `isLoose`, to be routed anew.
 */
export function makeRoom(scene, axis, at, amount, stretched) {
  const { start, size } = axis;
  const shiftAt = (value) => (value > at ? Math.ceil(amount) : 0);
  const stretches = (shape) => !isSolid(shape) || shape === stretched;

  /** The headers of a pool and its lanes stay side by side. */
  function leadingEdge(shape) {
    if (!isBand(shape)) return shape[start];
    if (shape.along !== axis) return shape[start] + SLACK;
    const outermost = (band) => (band.parent && isBand(band.parent) ? outermost(band.parent) : band);
    const pool = outermost(shape);
    const lanes = scene.shapes.filter((it) => isBand(it) && isInside(it, pool));
    return Math.max(...[pool, ...lanes].map((it) => it[start])) + HEADER - 1;
  }

  function shiftOf(shape) {
    if (stretches(shape)) return shiftAt(leadingEdge(shape));
    const { host } = shape;
    if (host && !stretches(host)) return shiftOf(host);
    const isOn = (border) => Math.abs(border - mid(shape, axis)) < shape[size] / 2;
    return shiftAt((host && [host[start], end(host, axis)].find(isOn)) ?? mid(shape, axis));
  }

  const shifts = new Map(scene.shapes.map((shape) => [shape, shiftOf(shape)]));
  for (const label of scene.labels) {
    const { owner } = label;
    if (owner.points) label[start] += shiftAt(nearest(owner.points, centre(label))[start]);
    else label[start] += stretches(owner) ? shiftAt(mid(label, axis)) : shifts.get(owner);
  }
  for (const line of scene.lines) {
    const { points } = line;
    const [parts, last] = [segments(points), points.length - 1];
    const moves = points.map((point) => shiftAt(point[start]));
    const isCrosswise = (part) => part.axis && part.axis !== axis;
    for (const [shape, index, next] of [
      [line.source, 0, 1],
      [line.target, last, last - 1],
    ]) {
      if (shape.points) continue;
      moves[index] = stretches(shape) ? Math.max(moves[index], shifts.get(shape)) : shifts.get(shape);
      if (last > 1 && isCrosswise(parts[Math.min(index, next)])) moves[next] = moves[index];
    }
    if (parts.some((part, index) => isCrosswise(part) && moves[index] !== moves[index + 1]))
      line.isLoose = true;
    if (moves.some(Boolean))
      line.points = points.map((point, index) => ({ ...point, [start]: point[start] + moves[index] }));
  }
  for (const [shape, shift] of shifts) {
    if (stretches(shape))
      shape[size] += Math.max(0, shiftAt(end(shape, axis) + (isBand(shape) ? SLACK : 0)) - shift);
    shape[start] += shift;
  }
}
