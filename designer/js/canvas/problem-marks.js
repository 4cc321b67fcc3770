// A badge on each element that has a problem.
import { getMid } from "diagram-js/lib/layout/LayoutUtil";

const TYPE = "problem";

export function corner(element) {
  if (!element.waypoints) return { top: -10, left: element.width - 10 };
  const { x, y } = getMid(element);
  const [xs, ys] = [element.waypoints.map((p) => p.x), element.waypoints.map((p) => p.y)];
  return { top: y - Math.min(...ys) - 9, left: x - Math.min(...xs) - 9 };
}

export class ProblemMarks {
  static $inject = ["overlays", "elementRegistry", "selection"];

  constructor(overlays, elementRegistry, selection) {
    Object.assign(this, { overlays, elementRegistry, selection });
  }

  show(problems) {
    this.overlays.remove({ type: TYPE });
    for (const [id, found] of Map.groupBy(problems, (problem) => problem.element)) {
      const element = id && this.elementRegistry.get(id);
      if (!element?.parent) continue;
      const isError = found.some((problem) => problem.severity === "error");
      const html = Object.assign(document.createElement("div"), {
        className: `problem-mark ${isError ? "error" : "warning"}`,
        textContent: isError ? "×" : "!",
        title: found.map((problem) => problem.message).join("\n"),
        onclick: () => this.selection.select(element),
      });
      this.overlays.add(element, TYPE, { position: corner(element), html });
    }
  }
}
