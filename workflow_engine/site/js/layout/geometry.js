// Points are {x, y}, and boxes are {x, y, width, height}.

export const X = { start: "x", size: "width" };
export const Y = { start: "y", size: "height" };
export const across = (axis) => (axis === X ? Y : X);

export const end = (box, axis) => box[axis.start] + box[axis.size];
export const mid = (box, axis) => box[axis.start] + box[axis.size] / 2;
export const centre = (box) => ({ x: mid(box, X), y: mid(box, Y) });
export const boxOf = ({ x, y, width = 0, height = 0 }) => ({ x, y, width, height });
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export const grown = ({ x, y, width, height }, by, down = by) => ({
  x: x - by,
  y: y - down,
  width: width + 2 * by,
  height: height + 2 * down,
});

/** The smallest box around boxes or points. */
export function around(parts) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width = 0, height = 0 } of parts) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** Whether two boxes overlap, or are less than `gap` apart. */
export const overlap = (a, b, gap = 0) =>
  a.x < b.x + b.width + gap &&
  b.x < a.x + a.width + gap &&
  a.y < b.y + b.height + gap &&
  b.y < a.y + a.height + gap;

export const contains = (outer, inner) =>
  [X, Y].every((axis) => outer[axis.start] <= inner[axis.start] && end(inner, axis) <= end(outer, axis));

/** Whether a box lies on a frame's border. */
export const straddles = (box, frame) => overlap(box, frame) && !contains(frame, box);

const segmentCache = new WeakMap();

/**
 * The straight parts of a line. Each is a box with `from`, `to`, and the `axis` that it runs along unless
 * it is slanted. A list of points is never changed, only replaced, so the result is kept.
 */
export function segments(points) {
  if (!segmentCache.has(points)) {
    const parts = points.slice(1).map((to, index) => {
      const box = around([points[index], to]);
      const axis = box.height <= 1 ? X : box.width <= 1 ? Y : undefined;
      return { ...box, from: points[index], to, axis };
    });
    segmentCache.set(points, parts);
  }
  return segmentCache.get(points);
}

/** Whether a segment passes through the inside of a box. */
export function cuts(segment, box) {
  if (!overlap(segment, box)) return false;
  if (segment.axis) return true;
  const { from, to } = segment;
  const side = (x, y) => (to.x - from.x) * (y - from.y) > (to.y - from.y) * (x - from.x);
  const corners = [box.x, end(box, X)].flatMap((x) => [side(x, box.y), side(x, end(box, Y))]);
  return corners.includes(true) && corners.includes(false);
}

/** Whether two segments run along each other, at most `gap` apart. */
export function alongside(a, b, gap) {
  if (!a.axis || a.axis !== b.axis) return false;
  const { start } = across(a.axis);
  const shared = Math.min(end(a, a.axis), end(b, a.axis)) - Math.max(a[a.axis.start], b[a.axis.start]);
  return Math.abs(a[start] - b[start]) <= gap && shared > 2;
}

/** The point that is `length` from a segment's start. */
export function along({ from, to }, length) {
  const share = length / (distance(from, to) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** The point of a line that is nearest to `point`. */
export function nearest(points, point) {
  const onEach = segments(points).map(({ from, to }) => {
    const length = distance(from, to) || 1;
    const reach = ((point.x - from.x) * (to.x - from.x) + (point.y - from.y) * (to.y - from.y)) / length;
    return along({ from, to }, clamp(reach, 0, length));
  });
  return least(onEach, (it) => distance(it, point));
}

/** The first item with the lowest cost. It stops at one that costs nothing. */
export function least(items, costOf) {
  let [best, lowest] = [undefined, Infinity];
  for (const item of items) {
    const cost = costOf(item);
    if (cost < lowest) [best, lowest] = [item, cost];
    if (!cost) break;
  }
  return best;
}
