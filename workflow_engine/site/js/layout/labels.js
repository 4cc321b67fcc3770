// Finds a free spot for a label: a name, a caption, the number of a branch, or a badge on a flow.
import { is } from "bpmn-js/lib/util/ModelUtil";
import {
  along,
  alongside,
  around,
  boxOf,
  centre,
  cuts,
  distance,
  end,
  grown,
  least,
  overlap,
  segments,
  straddles,
  X,
  Y,
} from "interlock/layout/geometry.js";
import { isFrame, isSolid, titleBox } from "interlock/layout/scene.js";
import { captionBox, captionOf, nameBox } from "interlock/layout/text.js";

const GAP = 6;
const WIDEST_CAPTION = 150;
const NUMBER = { width: 14, height: 14 };
const ARROWHEAD = 12;
const STEP = 14;
const MOST_STEPS = 14;

/** The sizes that a label can take, the best first. */
export function sizesOf({ owner, text, mark, width, height }) {
  if (!text) return [{ width, height }];
  const boxAt = (limit) => (mark ? captionBox(text, limit, WIDEST_CAPTION) : nameBox(text, limit));
  const isLong = boxAt(90).height > 42 || boxAt(90).rows?.at(-1).endsWith("…");
  const limits = isLong ? [140, 90] : mark ? [120, 90, 60] : [90, 140, 60];
  const sizes = limits.map(boxAt).filter((it, index) => !index || !it.rows?.at(-1).endsWith("…"));
  if (owner.kind === "group") sizes.unshift(boxAt(Math.max(90, owner.width - 20)));
  return sizes.filter((it, index) => sizes.findIndex((other) => other.width === it.width) === index);
}

function* besideShape(shape, sizes) {
  const [{ x, y }, right, bottom] = [centre(shape), end(shape, X), end(shape, Y)];
  for (const size of sizes) {
    const { width, height } = size;
    const at = (left, top) => ({ ...size, x: left, y: top });
    const [below, above] = [bottom + GAP, shape.y - GAP - height];
    if (shape.kind === "group") {
      for (const top of [shape.y + GAP, above, below])
        for (const left of [x - width / 2, shape.x + GAP, right - GAP - width]) yield at(left, top);
      continue;
    }
    const middles = [at(x - width / 2, below), at(x - width / 2, above)];
    // The corners leave the middle of each side to the flows. Beside a diamond's slant there is more room.
    const [aside, tuck] = shape.kind === "gateway" ? [shape.width / 2 - 6, 16] : [GAP + 2, 2];
    const corners = [below - tuck, above + tuck].flatMap((top) => [
      at(x + aside, top),
      at(x - aside - width, top),
    ]);
    const sides = [y - height / 2, y + GAP, y - GAP - height].flatMap((top) => [
      at(right + GAP, top),
      at(shape.x - GAP - width, top),
    ]);
    yield* shape.host ? [...corners, ...sides, ...middles] : [...middles, ...corners, ...sides];
  }
}

/** The parts of a line that it shares with no other. Only there is it clear which line a label belongs to. */
export function ownSegments(scene, line) {
  const forks = scene.lines.filter(
    (it) => it !== line && (it.source === line.source || it.target === line.target),
  );
  const others = forks.flatMap((it) => segments(it.points));
  const own = segments(line.points).flatMap((part) => {
    const shared = others.filter((other) => alongside(part, other, 2));
    if (!shared.length) return [part];
    const { start } = part.axis;
    const way = Math.sign(part.to[start] - part.from[start]);
    const spans = shared.map(({ from, to }) => [from, to].map((it) => way * (it[start] - part.from[start])));
    let [first, last] = [0, distance(part.from, part.to)];
    for (const span of spans) {
      if (Math.min(...span) <= 2) first = Math.max(first, ...span);
      else last = Math.min(last, ...span);
    }
    return last - first > STEP ? segments([along(part, first), along(part, last)]) : [];
  });
  return own.length ? own : segments(line.points);
}

/** Points along a segment, from the one at `best` outwards, that stay `inset` from its ends. */
function* pointsOn(part, best, inset) {
  const length = distance(part.from, part.to);
  yield along(part, best);
  for (let step = 1; step <= MOST_STEPS; step++)
    for (const reach of [best + step * STEP, best - step * STEP])
      if (reach >= inset && reach <= length - inset) yield along(part, reach);
}

/** A box that stands off a segment at a point. Side 1 is above it or to its right. */
function offLine(part, { x, y }, size, side, gap) {
  const { width, height } = size;
  const slope = part.axis ? 0 : part.height / part.width;
  if (part.width < part.height) {
    const reach = gap + 1 + (slope ? height / 2 / slope : 0);
    return { ...size, x: side > 0 ? x + reach : x - reach - width, y: y - height / 2 };
  }
  const reach = gap + (slope * width) / 2;
  return { ...size, x: x - width / 2, y: side > 0 ? y - reach - height : y + reach };
}

function* besideLine(scene, line, sizes) {
  const parts = ownSegments(scene, line);
  const [level, upright] = [parts.filter((it) => it.axis === X), parts.filter((it) => it.axis !== X)];
  const ways = [
    [level, 1],
    [upright, 1],
    [level, -1],
    [upright, -1],
  ];
  if (line.side > 0) ways.unshift([level, -1]);
  for (const [group, side] of ways)
    for (const part of group)
      for (const size of sizes) {
        const [length, extent] = [
          distance(part.from, part.to),
          part.width < part.height ? size.height : size.width,
        ];
        if (length < extent / 2 && parts.length > 1) continue;
        // On a long flow the words stay near the gateway that they are about.
        const best = line.kind === "sequence" ? Math.min(length / 2 - 2, extent / 2 + 30) : length / 2;
        for (const point of pointsOn(part, best, extent / 4)) yield offLine(part, point, size, side, 5);
      }
}

/** A number stands just before the arrowhead, on the side where the condition is not. */
function* nearArrowhead(scene, line, [size]) {
  for (const part of ownSegments(scene, line).toReversed())
    for (const point of pointsOn(part, Math.max(0, distance(part.from, part.to) - ARROWHEAD - 9), 4))
      for (const side of [-1, 1]) yield offLine(part, point, size, side, 3);
}

/** A badge sits on its line where there is room, and otherwise beside it. */
function* onLine(scene, line, [size]) {
  const parts = ownSegments(scene, line);
  const points = (part) => pointsOn(part, distance(part.from, part.to) / 2, ARROWHEAD + size.width / 2);
  for (const part of parts)
    for (const { x, y } of points(part)) yield { ...size, x: x - size.width / 2, y: y - size.height / 2 };
  for (const side of [-1, 1])
    for (const part of parts) for (const point of points(part)) yield offLine(part, point, size, side, -3);
}

/** The boxes that a label could take, the best first. */
export function spotsFor(scene, label) {
  const [{ owner, mark }, sizes] = [label, sizesOf(label)];
  if (!owner.points) return [...besideShape(owner, sizes)];
  return [...({ number: nearArrowhead, badge: onLine }[mark] ?? besideLine)(scene, owner, sizes)];
}

/** bpmn-js draws an envelope halfway along a flow that names its message. */
function envelopeOn({ object, points }) {
  if (!object?.messageRef) return null;
  const lengths = segments(points).map(({ from, to }) => distance(from, to));
  let [index, left] = [0, lengths.reduce((sum, length) => sum + length) / 2];
  while (left > lengths[index]) left -= lengths[index++];
  return grown(boxOf(along(segments(points)[index], left)), 12, 9);
}

/** Returns a function that lists the shapes, labels and lines under a box within `area`, were the label there. */
export function obstaclesNear(scene, label, area) {
  const reach = grown(area, 2 * GAP);
  const near = scene.shapes.filter((it) => overlap(it, reach));
  const solids = near.filter(isSolid);
  const frames = near.filter(isFrame).map((frame) => [frame, titleBox(frame)]);
  const labels = scene.labels.filter((it) => it !== label && overlap(it, reach));
  const isNear = (line) => segments(line.points).some((part) => overlap(part, reach));
  const lines = scene.lines.filter((it) => isNear(it) && !(label.mark === "badge" && it === label.owner));
  const envelopes = lines.map((line) => [line, envelopeOn(line)]).filter(([, envelope]) => envelope);
  // The corners of a diamond's box are empty.
  const bodyOf = (shape) =>
    shape === label.owner ? grown(shape, shape.kind === "gateway" ? -12 : 1) : grown(shape, 3);
  return (box) => {
    const padded = grown(box, 2);
    return [
      ...solids.filter((it) => overlap(box, bodyOf(it))),
      ...frames
        .filter(([it, title]) => straddles(padded, it) || (title && overlap(padded, title)))
        .map(([it]) => it),
      ...labels.filter((it) => overlap(grown(box, 5, 2), it)),
      ...lines.filter((it) => segments(it.points).some((part) => cuts(part, padded))),
      ...envelopes.filter(([, envelope]) => overlap(envelope, padded)).map(([line]) => line),
    ];
  };
}

export const obstaclesUnder = (scene, label) => obstaclesNear(scene, label, label)(label);

/** Moves a label to its best spot, and returns whether that is free. */
export function place(scene, label) {
  const spots = spotsFor(scene, label).map((it) => ({ ...it, x: Math.round(it.x), y: Math.round(it.y) }));
  if (!spots.length) spots.push({ ...sizesOf(label)[0], ...label.owner.points[0] });
  const under = obstaclesNear(scene, label, around(spots));
  // A line through words is easier to read past than a shape or other words.
  const harm = (spot) => under(spot).reduce((sum, it) => sum + (it.points || isFrame(it) ? 1 : 3), 0);
  // Words that stand close to another flow, or to its words, could be taken for that flow's.
  const isOfOtherLine = (it) => (it.owner ?? it).points && (it.owner ?? it) !== label.owner;
  const doubt = (spot) =>
    label.owner.points && label.text && under(grown(spot, GAP)).some(isOfOtherLine) ? 0.5 : 0;
  Object.assign(
    label,
    least(spots, (spot) => harm(spot) || doubt(spot)),
  );
  return !harm(label);
}

/** An exclusive gateway's branches are numbered if it has a choice among them. */
function numbered(scene) {
  const isTried = ({ kind, object, source }) =>
    kind === "sequence" && is(source.object, "bpmn:ExclusiveGateway") && source.object.default !== object;
  return [...Map.groupBy(scene.lines.filter(isTried), (it) => it.source).values()]
    .filter((it) => it.length > 1)
    .flat();
}

/**
 * Places the captions and the numbers of branches anew, and returns those that found no free spot.
 * The canvas does this after each edit, and layout does the same to see whether they have room.
 */
export function placeMarks(scene) {
  scene.labels = scene.labels.filter((label) => !label.mark);
  const captioned = [...scene.shapes.filter((it) => it.kind === "event"), ...scene.lines];
  const captions = captioned.map((owner) => ({ owner, mark: "caption", text: captionOf(owner.object) }));
  const numbers = numbered(scene).map((owner) => ({ owner, mark: "number", ...NUMBER }));
  // The order of a plane's drawings changes as it is edited and saved, and must not decide who gets a spot.
  const rankOf = ({ owner }) => (owner.points ? 2 : owner.host ? 0 : 1);
  const inOrder = (a, b) => rankOf(a) - rankOf(b) || (a.owner.object.id < b.owner.object.id ? -1 : 1);
  return [...captions.filter((it) => it.text).sort(inOrder), ...numbers.sort(inOrder)].filter((mark) => {
    const isFree = place(scene, mark);
    scene.labels.push(mark);
    return !isFree;
  });
}
