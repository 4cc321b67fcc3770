// Numbers an exclusive gateway's branches in the order in which they are tried.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { svg } from "../svg.js";
import { decorate } from "./decorations.js";

const RADIUS = 7;
const BESIDE = RADIUS + 3;
/** Branches often share their first stretch, so the number stands just before the arrowhead. */
const FROM_THE_END = 21;

function badge({ waypoints }, index) {
  const [from, to] = waypoints.slice(-2);
  const share = Math.min(1, FROM_THE_END / Math.hypot(to.x - from.x, to.y - from.y));
  // Below the line or to its left, since the condition is written above it or to its right.
  const [left, down] = Math.abs(to.x - from.x) > Math.abs(to.y - from.y) ? [0, BESIDE] : [BESIDE, 0];
  const [x, y] = [to.x + (from.x - to.x) * share - left, to.y + (from.y - to.y) * share + down];
  const disc = svg("circle", { cx: x, cy: y, r: RADIUS, style: "fill:var(--diagram-stroke, #3d4354)" });
  return svg("g", {}, disc, svg("text", { x, y: y + 3.5, "text-anchor": "middle" }, String(index + 1)));
}

export function branchNumbers({ injector, branchOrder }) {
  const style = "fill:var(--diagram-fill, #fff);font:bold 10px Arial,sans-serif";
  decorate(injector, { class: "branch-numbers", style }, (elements) =>
    elements
      .filter((element) => is(element, "bpmn:ExclusiveGateway"))
      .map((gateway) => branchOrder.triedAt(gateway))
      .flatMap((flows) => (flows.length > 1 ? flows.map(badge) : [])),
  );
}
