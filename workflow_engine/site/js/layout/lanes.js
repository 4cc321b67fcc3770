// Adds a lane to a scene, and the pool that the first lane needs.
import { across, around, boxOf, end, grown, least, X } from "interlock/layout/geometry.js";
import { makeRoom } from "interlock/layout/room.js";
import { HEADER, isBand, isInside, scopeOf } from "interlock/layout/scene.js";

const BREADTH = 140;
const EMPTY_POOL = { x: 100, y: 60, width: 600, height: BREADTH };

/** Only the one pool of a diagram can be drawn around everything that is there. */
function addPool({ root, scene }, process) {
  const [pool, ...others] = root.participants ?? [];
  if (pool?.processRef !== process || others.length || scene.get(pool)) return;
  const parts = [...scene.shapes, ...scene.labels, ...scene.lines.flatMap((line) => line.points)];
  const box = parts.length ? grown(around(parts), HEADER) : EMPTY_POOL;
  scene.addShape(pool, { ...box, x: box.x - 2 * HEADER, width: box.width + 2 * HEADER });
  scene.relate(scene.shapes);
}

/** Opens a strip after a lane. Its pool grows, and it does not. */
function stripAfter(scene, lane) {
  const side = across(lane.along);
  const border = end(lane, side);
  const kept = scene.shapes.filter(
    (it) => isBand(it) && end(it, side) === border && (it === lane || isInside(it, lane)),
  );
  makeRoom(scene, side, border - 1, BREADTH);
  for (const band of kept) band[side.size] -= BREADTH;
  return { ...boxOf(lane), [side.start]: border, [side.size]: BREADTH };
}

/** A new lane goes under the others of its pool. The first one takes all of it. */
export function addLane(page, object) {
  const { scene } = page;
  const siblings = object.$parent.lanes.flatMap((lane) => scene.get(lane) ?? []);
  if (!siblings.length) addPool(page, scopeOf(object));
  const lane = { object };
  scene.relate([lane]);
  const model = siblings[0] ?? lane.parent;
  if (!model || !isBand(model)) return;
  const { along: axis } = model;
  const box = siblings.length
    ? stripAfter(
        scene,
        least(siblings, (it) => -end(it, across(axis)) - 0.5),
      )
    : { ...boxOf(model), [axis.start]: model[axis.start] + HEADER, [axis.size]: model[axis.size] - HEADER };
  scene.relate([scene.addShape(object, box, { isHorizontal: axis === X })]);
}
