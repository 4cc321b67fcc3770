// Shifts an appended shape until it overlaps no other shape and no flow.

import { getNewShapePosition } from "bpmn-js/lib/features/auto-place/BpmnAutoPlaceUtil";
import { is } from "bpmn-js/lib/util/ModelUtil";
import { segmentsOf } from "../model/elements.js";

const BEFORE_BUILT_IN = 2500;
const CLEARANCE = 25;
const STEP = 20;

const between = ([a, b]) => ({
  x: Math.min(a.x, b.x),
  y: Math.min(a.y, b.y),
  width: Math.abs(a.x - b.x),
  height: Math.abs(a.y - b.y),
});

function boxesOf(element) {
  if (is(element, "bpmn:SequenceFlow") && element.waypoints) return segmentsOf(element).map(between);
  return is(element, "bpmn:FlowNode") && !element.labelTarget ? [element] : [];
}

export function avoidOverlap({ eventBus, elementRegistry, gridSnapping }) {
  eventBus.on("autoPlace", BEFORE_BUILT_IN, ({ source, shape }) => {
    const centre = getNewShapePosition(source, shape, elementRegistry);
    const taken = source.parent.children.filter((it) => it !== source).flatMap(boxesOf);
    const covers = ({ x, y, width, height }) =>
      Math.abs(x + width / 2 - centre.x) < (width + shape.width) / 2 + CLEARANCE &&
      Math.abs(y + height / 2 - centre.y) < (height + shape.height) / 2 + CLEARANCE;
    if (!is(shape, "bpmn:FlowNode") || !taken.some(covers)) return;
    for (const axis of ["x", "y"]) centre[axis] = gridSnapping.snapValue(centre[axis]);
    // Across the direction of the flow, which in an upright pool is downwards.
    const across = centre.x > source.x + source.width ? "y" : "x";
    const away = across === "y" && centre.y < source.y ? -STEP : STEP;
    while (taken.some(covers)) centre[across] += away;
    return centre;
  });
}
