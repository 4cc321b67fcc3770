// Writes its condition beside each flow that has no name, so that a branch can be read without a click.
import { svg } from "../svg.js";

const LETTER_WIDTH = 6;

function caption({ waypoints, businessObject }) {
  const segments = waypoints.slice(1).map((to, index) => [waypoints[index], to]);
  // A gateway's branches often share their first stretch, and never their last.
  const level = segments.findLast(([from, to]) => Math.abs(to.x - from.x) > 40);
  const [from, to] = level ?? segments.at(-1);
  const room = level ? Math.max(9, Math.floor((Math.abs(to.x - from.x) - 14) / LETTER_WIDTH)) : 24;
  const text = businessObject.conditionExpression.body.replace(/^\s*=/, "").trim().replace(/\s+/g, " ");
  const place = level
    ? { x: (from.x + to.x) / 2, y: from.y - 7, "text-anchor": "middle" }
    : { x: from.x + 6, y: (from.y + to.y) / 2 };
  return svg("text", place, text.length > room ? `${text.slice(0, room - 1)}…` : text);
}

export class ConditionCaptions {
  static $inject = ["eventBus", "canvas", "elementRegistry"];

  constructor(eventBus, canvas, elementRegistry) {
    const group = svg("g", {
      "pointer-events": "none",
      style: "fill:var(--diagram-stroke, #3d4354);font:italic 11px Arial,sans-serif",
    });
    eventBus.on(["import.done", "commandStack.changed", "root.set"], 500, () => {
      const root = canvas.getRootElement();
      const flows = elementRegistry.filter(
        ({ waypoints, hidden, businessObject: flow }) =>
          waypoints && !hidden && !flow.name && flow.conditionExpression?.body,
      );
      group.replaceChildren(...flows.filter((flow) => canvas.findRoot(flow) === root).map(caption));
      canvas.getActiveLayer().append(group);
    });
  }
}
