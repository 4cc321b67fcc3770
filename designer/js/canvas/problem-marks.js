// A badge on each element that has a problem.

const TYPE = "problem";

export class ProblemMarks {
  static $inject = ["overlays", "elementRegistry", "selection", "canvasScene"];

  constructor(overlays, elementRegistry, selection, canvasScene) {
    Object.assign(this, { overlays, elementRegistry, selection, canvasScene });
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
      this.overlays.add(element, TYPE, { position: this.canvasScene.badgePosition(element), html });
    }
  }
}
