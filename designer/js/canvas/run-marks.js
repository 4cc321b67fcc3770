// Shows a simulated run on the diagram, or what the saved scenarios cover.
import { el, icon } from "interlock/dom.js";
import { shapesFor } from "../model/elements.js";

const TYPE = "run";
const STATE_ICONS = { blocked: "ban", failed: "circle-x", unknown: "circle-question-mark", stale: "history" };

export class RunMarks {
  static $inject = ["canvas", "overlays", "elementRegistry", "canvasScene"];
  markers = [];

  constructor(canvas, overlays, elementRegistry, canvasScene) {
    Object.assign(this, { canvas, overlays, elementRegistry, canvasScene });
  }

  clear() {
    this.overlays.remove({ type: TYPE });
    for (const [id, marker] of this.markers.splice(0))
      if (this.find(id)) this.canvas.removeMarker(id, marker);
  }

  showRun({ passed, tokens, troubles, verdicts }) {
    this.clear();
    this.mark(passed, "trace-passed");
    this.mark(Object.keys(tokens), "run-active");
    for (const [id, count] of Object.entries(tokens)) {
      const html = el("div", { class: "run-token", title: "Tokens here" }, count);
      this.badge(id, () => ({ top: -10, left: -10 }), html);
    }
    const hidden = Object.entries(troubles).flatMap(([id, state]) =>
      shapesFor(id, this.elementRegistry).map((shape) => [shape.id, state]),
    );
    // A collapsed subprocess shows a trouble inside it, unless it has one of its own.
    for (const [id, state] of Object.entries({ ...Object.fromEntries(hidden), ...troubles })) {
      this.mark([id], `run-${state}`);
      const html = el("div", { class: `badge run-trouble state-${state}` }, icon(STATE_ICONS[state]), state);
      this.badge(id, () => ({ top: -24, left: 14 }), html);
    }
    for (const [id, { holds, why }] of Object.entries(verdicts)) {
      const attributes = { class: `run-verdict tone-${holds ? "success" : "neutral"}`, title: why };
      this.badge(
        id,
        (flow) => this.canvasScene.badgePosition(flow),
        el("div", attributes, icon(holds ? "check" : "x")),
      );
    }
  }

  showCoverage({ covered, uncovered }) {
    this.clear();
    this.mark(covered, "diff-added");
    this.mark(uncovered, "run-uncovered");
  }

  find(id) {
    const element = this.elementRegistry.get(id);
    return element?.parent && element;
  }

  mark(ids, marker) {
    for (const id of ids.filter((it) => this.find(it))) {
      const { children, collapsed } = this.find(id);
      for (const name of children?.length && !collapsed ? [marker, "run-frame"] : [marker]) {
        this.canvas.addMarker(id, name);
        this.markers.push([id, name]);
      }
    }
  }

  badge(id, place, html) {
    const element = this.find(id);
    if (element) this.overlays.add(element, TYPE, { position: place(element), html });
  }
}
