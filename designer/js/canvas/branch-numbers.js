// Numbers an exclusive gateway's branches in the order in which they are tried.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { centre } from "interlock/layout/geometry.js";
import { svg } from "../svg.js";
import { decorate } from "./decorations.js";

function badge(box, number) {
  const { x, y } = centre(box);
  const disc = svg("circle", {
    cx: x,
    cy: y,
    r: box.width / 2,
    style: "fill:var(--diagram-stroke, #3d4354)",
  });
  return svg("g", {}, disc, svg("text", { x, y: y + 3.5, "text-anchor": "middle" }, String(number)));
}

export function branchNumbers({ injector, branchOrder, canvasScene }) {
  const style = "fill:var(--diagram-fill, #fff);font:bold 10px Arial,sans-serif";
  decorate(injector, { class: "branch-numbers", style }, (elements) => {
    const numbers = canvasScene.get().labels.filter((it) => it.mark === "number");
    const boxes = new Map(numbers.map((box) => [box.owner.object, box]));
    const badgeOf = ({ businessObject }, index) =>
      boxes.has(businessObject) ? badge(boxes.get(businessObject), index + 1) : [];
    const gateways = elements.filter((element) => is(element, "bpmn:ExclusiveGateway"));
    return gateways.flatMap((gateway) => branchOrder.triedAt(gateway).flatMap(badgeOf));
  });
}
