// Finds a place for a new boundary event on the border of its step.
import {
  boxOf,
  centre,
  cuts,
  distance,
  end,
  grown,
  least,
  mid,
  overlap,
  segments,
  straddles,
  X,
  Y,
} from "interlock/layout/geometry.js";
import { makeRoom } from "interlock/layout/room.js";
import { frameOf, isBand, isFrame, isInside, isSolid, titleBox } from "interlock/layout/scene.js";
import { firstThatWorks } from "interlock/layout/untangle.js";

const EVENT = 36;
const STEP = 10;
const ROOM = 40;
/** The first event leaves room for a second, and keeps clear of the marker in the middle. */
const FROM_THE_RIGHT = 20;

const eventAt = (spot) => grown(boxOf(spot), EVENT / 2);

/** The spots on the lower and the upper border that no event has taken. */
function freeSpots(scene, host) {
  const count = Math.max(1, Math.floor(host.width / STEP));
  const xs = Array.from({ length: count + 1 }, (_, at) => Math.round(host.x + (at * host.width) / count));
  const best = end(host, X) - Math.min(host.width / 2, FROM_THE_RIGHT);
  xs.sort((a, b) => Math.abs(a - best) - Math.abs(b - best));
  const events = scene.shapes.filter((it) => it.host === host).map(centre);
  const spots = [end(host, Y), host.y].flatMap((y) => xs.map((x) => ({ x, y })));
  return spots.filter((spot) => events.every((it) => distance(it, spot) >= EVENT + 4));
}

/** The best point for the middle of a new event. A step whose two borders are full gets it on its right. */
export function spotOnBorder(scene, host, isAbove = false) {
  const title = isFrame(host) && titleBox(host);
  const others = scene.shapes.filter((it) => it !== host && it.host !== host && isSolid(it));
  const harm = (spot) => {
    const box = grown(eventAt(spot), 3);
    const shapes = others.filter((it) => overlap(it, box));
    const lines = scene.lines.filter((line) => segments(line.points).some((part) => cuts(part, box)));
    const isOnWrongSide = (spot.y === host.y) !== isAbove;
    return (title && overlap(title, box) ? 9 : 0) + 3 * shapes.length + 2 * lines.length + isOnWrongSide;
  };
  return least(freeSpots(scene, host), harm) ?? { x: end(host, X), y: mid(host, Y) };
}

/** Returns the box for a new boundary event. A step whose borders are full grows, and its neighbours give way. */
export function findPlaceOnBorder(scene, shape, { after }) {
  const { host } = shape;
  if (!freeSpots(scene, host).length) makeRoom(scene, X, mid(host, X), EVENT + 2 * STEP, host);
  const spot = spotOnBorder(scene, host, Boolean(after) && end(after, Y) < host.y);
  // The step may move as room is made.
  const offset = { x: spot.x - host.x, y: spot.y - host.y };
  const box = () => eventAt({ x: host.x + offset.x, y: host.y + offset.y });

  const frames = [frameOf(shape), frameOf(host)].filter(Boolean);
  const isOwn = (it) => it === host || it.host === host || isInside(host, it);
  const others = scene.shapes.filter((it) => !isOwn(it) && !isBand(it) && it.kind !== "group");
  const isClear = () => {
    const space = grown(box(), 8);
    return !others.some((it) => overlap(it, space)) && !frames.some((it) => straddles(space, it));
  };
  const open = (axes) => () => {
    for (const axis of axes) {
      const isAtEnd = offset[axis.start] > host[axis.size] / 2;
      makeRoom(scene, axis, isAtEnd ? end(host, axis) + 0.5 : host[axis.start] - 1, ROOM);
    }
  };
  if (!isClear()) firstThatWorks(scene, [[Y], [X], [Y, X]].map(open), isClear);
  return box();
}
