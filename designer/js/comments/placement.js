// Finds a place for a mark beside its element, where it covers no text and no other mark.
import { getBBox } from "diagram-js/lib/util/Elements";
import { segmentsOf } from "../model/elements.js";
import { MARK } from "./marks.js";

const { width: WIDTH, height: HEIGHT } = MARK;
const GAP = 4;
const REACH = 80;
const PROBLEM_SIZE = 22;
const TAKEN = ".djs-visual text, .captions text, .branch-numbers circle, .bjs-drilldown";
/** Covering a shape is untidy, but covering a text hides something. */
const SHAPE_WEIGHT = 0.1;

/** Whether a mark of one element could reach a problem's badge of the other. */
function areNear(one, other) {
  const isWithin = (axis, size) =>
    one[axis] - REACH < other[axis] + other[size] && other[axis] - REACH < one[axis] + one[size];
  return isWithin("x", "width") && isWithin("y", "height");
}

function aroundShape({ x, y, width, height }) {
  // Off the corners, which leaves the top edge to the names of those who have selected the shape.
  const [left, right] = [x - WIDTH + 2, x + width - 2];
  const [above, below] = [y - HEIGHT + 6, y + height - 6];
  const near = [above, below].flatMap((top) => [left, right].map((side) => [side, top]));
  const middle = x + (width - WIDTH) / 2;
  const far = [above - HEIGHT, below + HEIGHT].flatMap((top) =>
    [left, middle, right].map((side) => [side, top]),
  );
  return [...near, [middle, above - GAP], [middle, below + GAP], ...far];
}

function alongLine(line) {
  const length = ([from, to]) => Math.hypot(to.x - from.x, to.y - from.y);
  const segments = segmentsOf(line).sort((a, b) => length(b) - length(a));
  const points = segments.flatMap(([from, to]) =>
    [0.3, 0.7, 0.5].map((share) => [from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share]),
  );
  const [beside, over] = [WIDTH / 2 + 12, HEIGHT + 3];
  const shifts = [0, 1, -1].flatMap((sign) => [
    [0, sign * over],
    [sign * beside, 0],
  ]);
  return shifts.flatMap(([dx, dy]) => points.map(([x, y]) => [x + dx - WIDTH / 2, y + dy - HEIGHT / 2]));
}

function overlap([x, y], box) {
  const across = Math.min(x + WIDTH, box.x + box.width) - Math.max(x, box.x);
  const down = Math.min(y + HEIGHT, box.y + box.height) - Math.max(y, box.y);
  return across > 0 && down > 0 ? across * down * (box.weight ?? 1) : 0;
}

/** A problem can appear at any time, so its place is kept free. */
function problemBox(element, canvasScene) {
  const [origin, { left, top }] = [getBBox(element), canvasScene.badgePosition(element)];
  return { x: origin.x + left - 2, y: origin.y + top - 2, width: PROBLEM_SIZE, height: PROBLEM_SIZE };
}

/** Returns a function that gives each of the `visible` elements its overlay's position, one after another. */
export function placer(canvas, canvasScene, visible) {
  const [container, view] = [canvas.getContainer(), canvas.viewbox()];
  const frame = container.getBoundingClientRect();
  const drawn = [...container.querySelectorAll(TAKEN)].map((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    const [left, top] = [view.x + (x - frame.x) / view.scale, view.y + (y - frame.y) / view.scale];
    return { x: left, y: top, width: width / view.scale, height: height / view.scale };
  });
  const shapes = visible.filter((it) => !it.waypoints && (it.collapsed || !it.children?.length));
  const boxOf = (element) => {
    const { x, y, width, height } = element;
    return { x, y, width, height, weight: SHAPE_WEIGHT, element };
  };
  const taken = [...drawn, ...shapes.map(boxOf)];
  // Finding a badge's place on a flow is slow, so it is done only for the neighbours of a mark.
  const unreserved = new Map(visible.map((it) => [it, getBBox(it)]));
  return (element) => {
    const origin = getBBox(element);
    for (const [other, box] of unreserved)
      if (areNear(origin, box) && unreserved.delete(other)) taken.push(problemBox(other, canvasScene));
    let [best, least] = [null, Number.POSITIVE_INFINITY];
    for (const place of element.waypoints ? alongLine(element) : aroundShape(element)) {
      const covered = taken.reduce(
        (sum, box) => (box.element === element ? sum : sum + overlap(place, box)),
        0,
      );
      if (covered < least) [best, least] = [place, covered];
      if (!least) break;
    }
    taken.push({ x: best[0], y: best[1], ...MARK });
    return { left: best[0] - origin.x, top: best[1] - origin.y };
  };
}
