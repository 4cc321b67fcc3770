// A badge on each element that has a problem, and on each collapsed subprocess that hides one.
import { shapesFor } from "../model/elements.js";

const TYPE = "problem";

export class ProblemMarks {
  static $inject = ["canvas", "overlays", "elementRegistry", "selection", "canvasScene"];

  constructor(canvas, overlays, elementRegistry, selection, canvasScene) {
    Object.assign(this, { canvas, overlays, elementRegistry, selection, canvasScene });
  }

  show(problems) {
    this.overlays.remove({ type: TYPE });
    const marked = problems.flatMap((problem) =>
      shapesFor(problem.element, this.elementRegistry).map((shape) => ({ ...problem, shape })),
    );
    for (const [element, found] of Map.groupBy(marked, ({ shape }) => shape)) {
      const isError = found.some((problem) => problem.severity === "error");
      const html = Object.assign(document.createElement("div"), {
        className: `problem-mark ${isError ? "error" : "warning"}`,
        textContent: isError ? "×" : "!",
        title: found.map((problem) => problem.message).join("\n"),
        onclick: () => this.select(found[0].element),
      });
      this.overlays.add(element, TYPE, { position: this.canvasScene.badgePosition(element), html });
    }
  }

  select(id) {
    const element = this.elementRegistry.get(id);
    if (!element) return;
    this.canvas.scrollToElement(element);
    this.selection.select(element);
  }
}
