// One side's diagram: a viewer that shows a run, and the place where the two runs part.
import Viewer from "bpmn-js/lib/NavigatedViewer";
import { el, icon } from "interlock/dom.js";
import { withLayout } from "interlock/layout.js";
import { drawingOptions, fit, services } from "../../canvas/drawing.js";
import { RunMarks } from "../../canvas/run-marks.js";
import { Trace } from "../../canvas/trace.js";

const READABLE_SCALE = 0.6;
const MARGIN = 60;

export class SideDiagram {
  viewer = new Viewer(drawingOptions(services({ runMarks: RunMarks, trace: Trace })));

  get(service) {
    return this.viewer.get(service);
  }

  /** Of a file's diagrams it opens the one that has the element `parting`, or else one that was `passed`. */
  async load({ xml, parting, passed }) {
    await this.viewer.importXML(await withLayout(xml));
    const id = parting ?? passed[0];
    const drawsIt = ({ plane }) => plane?.planeElement?.some((di) => di.bpmnElement?.id === id);
    const other = !this.find(id) && this.viewer.getDefinitions().diagrams.find(drawsIt);
    if (other) await this.viewer.open(other);
    this.parting = this.find(parting);
  }

  find(id) {
    const element = this.get("elementRegistry").get(id);
    return element?.parent && element;
  }

  /** Shows as much as stays readable, and always the place where the runs part. */
  attachTo(container) {
    const [canvas, { parting }] = [this.get("canvas"), this];
    this.viewer.attachTo(container);
    this.resizes = new ResizeObserver(() => canvas.resized());
    this.resizes.observe(container);
    if (parting) canvas.setRootElement(canvas.findRoot(parting));
    fit(canvas, 0, READABLE_SCALE);
    if (!parting) return;
    canvas.viewbox(centred(canvas.viewbox(false), parting));
    canvas.addMarker(parting, "parting");
    const html = el("div", { class: "badge parting-mark" }, icon("git-branch"), "They part here");
    const position = { top: parting.height + 8, left: parting.width / 2 };
    if (!parting.waypoints) this.get("overlays").add(parting, "parting", { position, html });
  }

  goTo(id) {
    const element = this.find(id);
    this.get("selection").select(element ?? []);
    if (element) this.get("canvas").scrollToElement(element, MARGIN);
  }

  zoom(steps) {
    this.get("zoomScroll").stepZoom(steps);
  }

  fit() {
    fit(this.get("canvas"));
  }

  destroy() {
    this.resizes?.disconnect();
    this.get("trace").stop();
    this.viewer.destroy();
  }
}

/** Moves a view that is smaller than the diagram towards a shape, but not past the diagram's edges. */
function centred({ inner, ...view }, shape) {
  const start = (axis, size) => {
    if (view[size] >= inner[size] || shape.waypoints) return view[axis];
    const [least, most] = [inner[axis] - MARGIN, inner[axis] + inner[size] + MARGIN - view[size]];
    return Math.max(least, Math.min(most, shape[axis] + (shape[size] - view[size]) / 2));
  };
  return { x: start("x", "width"), y: start("y", "height"), width: view.width, height: view.height };
}
