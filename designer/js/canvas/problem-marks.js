// A badge on each element that has a problem, and on each collapsed subprocess that hides one.
import { shapesFor } from "../model/elements.js";

const TYPE = "problem";

export class ProblemMarks {
  static $inject = ["canvas", "overlays", "elementRegistry", "selection", "canvasScene"];
  /** The overlay of each marked element, and what it shows. Adding one is slow, so it stays if it can. */
  marks = new Map();

  constructor(canvas, overlays, elementRegistry, selection, canvasScene) {
    Object.assign(this, { canvas, overlays, elementRegistry, selection, canvasScene });
  }

  show(problems) {
    const stale = this.marks;
    this.marks = new Map();
    const marked = problems.flatMap((problem) =>
      shapesFor(problem.element, this.elementRegistry).map((shape) => ({ ...problem, shape })),
    );
    for (const [element, found] of Map.groupBy(marked, ({ shape }) => shape)) {
      const position = this.canvasScene.badgePosition(element);
      const shows = JSON.stringify([position, found.map((it) => [it.element, it.severity, it.message])]);
      const mark = stale.get(element);
      if (mark?.shows === shows && this.overlays.get(mark.id)) {
        this.marks.set(element, mark);
        stale.delete(element);
        continue;
      }
      const isError = found.some((problem) => problem.severity === "error");
      const html = Object.assign(document.createElement("div"), {
        className: `problem-mark ${isError ? "error" : "warning"}`,
        textContent: isError ? "×" : "!",
        title: found.map((problem) => problem.message).join("\n"),
        onclick: () => this.select(found[0].element),
      });
      this.marks.set(element, { id: this.overlays.add(element, TYPE, { position, html }), shows });
    }
    for (const { id } of stale.values()) this.overlays.remove(id);
  }

  select(id) {
    const element = this.elementRegistry.get(id);
    if (!element) return;
    this.canvas.scrollToElement(element);
    this.selection.select(element);
  }
}
