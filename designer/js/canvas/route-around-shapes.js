// Routes a new flow around the shapes that it would cross: above them when it leads forward, and
// below them when it leads back.

import { is } from "bpmn-js/lib/util/ModelUtil";
import { segmentsOf } from "../model/elements.js";

const CLEARANCE = 40;
const LANE = 20;

function routeAround(flow) {
  const { source, target, waypoints } = flow;
  const [from, to] = waypoints;
  if (waypoints.length > 2 || source.host || Math.abs(from.y - to.y) > 1) return null;
  const [left, right] = [Math.min(from.x, to.x), Math.max(from.x, to.x)];
  const isInTheWay = ({ x, y, height }) => x > left && x < right && y < from.y && y + height > from.y;
  const isNode = (it) => is(it, "bpmn:FlowNode") && !it.labelTarget;
  const crossed = flow.parent.children.filter(isNode).filter(isInTheWay);
  if (!crossed.length) return null;
  const side = to.x > from.x ? -1 : 1;
  const border = (shape) => shape.y + (side > 0 ? shape.height : 0);
  let y = side * (Math.max(...[source, target, ...crossed].map((shape) => side * border(shape))) + CLEARANCE);
  const others = flow.parent.children.filter((it) => it !== flow && it.waypoints).flatMap(segmentsOf);
  const isTaken = ([a, b]) =>
    a.y === y && b.y === y && Math.max(a.x, b.x) > left && Math.min(a.x, b.x) < right;
  while (others.some(isTaken)) y += side * LANE;
  const [start, end] = [source, target].map((shape) => ({ x: shape.x + shape.width / 2, y: border(shape) }));
  return [start, { x: start.x, y }, { x: end.x, y }, end];
}

export function routeAroundShapes({ eventBus, modeling }) {
  eventBus.on("commandStack.connection.create.postExecuted", ({ context: { connection, hints } }) => {
    const pasted = hints?.createElementsBehavior === false;
    const waypoints = !pasted && is(connection, "bpmn:SequenceFlow") && routeAround(connection);
    if (waypoints) modeling.updateWaypoints(connection, waypoints);
  });
}
