// Shifts an appended shape until it overlaps no other shape, no label and no flow.

import { getNewShapePosition } from "bpmn-js/lib/features/auto-place/BpmnAutoPlaceUtil";
import { is } from "bpmn-js/lib/util/ModelUtil";
import { segments } from "interlock/layout/geometry.js";

const BEFORE_BUILT_IN = 2500;
const CLEARANCE = 25;
const STEP = 20;

function boxesOf(element) {
  if (is(element, "bpmn:SequenceFlow") && element.waypoints) return segments(element.waypoints.slice());
  return is(element, "bpmn:FlowNode") || element.labelTarget ? [element] : [];
}

/** Where a boundary event's name goes: under it, and to the right of its flow. */
const besideFlow = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height, width: 90, height: 20 });

export function avoidOverlap({ eventBus, elementRegistry, gridSnapping }) {
  eventBus.on("autoPlace", BEFORE_BUILT_IN, ({ source, shape }) => {
    const centre = getNewShapePosition(source, shape, elementRegistry);
    // A boundary event's label stands on the way to the new shape, and moves aside once the flow is drawn.
    const taken = source.parent.children
      .filter((it) => it !== source && it !== source.label)
      .flatMap(boxesOf);
    if (source.host) taken.push(besideFlow(source));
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
