// One side's diagram: a viewer that shows a run, and the place where the two runs part.
import Viewer from "bpmn-js/lib/NavigatedViewer";
import { getBBox } from "diagram-js/lib/util/Elements";
import { el, icon } from "interlock/dom.js";
import { withLayout } from "interlock/layout.js";
import { drawingOptions, fit, services } from "../../canvas/drawing.js";
import { RunMarks } from "../../canvas/run-marks.js";
import { Trace } from "../../canvas/trace.js";

const READABLE_SCALE = 0.55;
const MARGIN = 50;
const LOGO_WIDTH = 140;

const within = (least, value, most) => Math.max(least, Math.min(most, value));
/** A flow that was drawn again has another id. */
const keyOf = (element) => (element.waypoints ? `${element.source?.id} ${element.target?.id}` : element.id);

export class SideDiagram {
  viewer = new Viewer(drawingOptions(services({ runMarks: RunMarks, trace: Trace })));
  /** The elements that only this side's run has passed. */
  own = [];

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
    return element?.parent ? element : undefined;
  }

  findAll(ids) {
    return ids.map((id) => this.find(id)).filter(Boolean);
  }

  attachTo(container) {
    const [canvas, { parting }] = [this.get("canvas"), this];
    this.viewer.attachTo(container);
    this.resizes = new ResizeObserver(() => canvas.resized());
    this.resizes.observe(container);
    if (!parting) return;
    canvas.setRootElement(canvas.findRoot(parting));
    canvas.addMarker(parting, "parting");
    const html = el("div", { class: "badge parting-mark" }, icon("git-branch"), "They part here");
    const position = { top: parting.height + 8, left: parting.width / 2 };
    if (!parting.waypoints) this.get("overlays").add(parting, "parting", { position, html });
  }

  /** `others` are the elements that the other side has passed, on its own diagram. */
  markOwn(passed, others) {
    const [canvas, shared] = [this.get("canvas"), new Set(others.map(keyOf))];
    for (const element of this.own) canvas.removeMarker(element, "only-here");
    this.own = passed.filter((it) => !shared.has(keyOf(it)));
    for (const element of this.own) canvas.addMarker(element, "only-here");
  }

  /** Shows as much as stays readable: first the place where the runs part, and then the `wanted` elements. */
  frame(wanted) {
    const [canvas, { parting }] = [this.get("canvas"), this];
    fit(canvas, 0, READABLE_SCALE);
    if (!parting) return;
    const { inner, ...view } = canvas.viewbox(false);
    const isShown = (it) => this.get("trace").isShown(it);
    const [point, focus] = [getBBox(parting), getBBox([parting, ...this.findAll(wanted).filter(isShown)])];
    const start = (axis, size, after) => {
      if (view[size] >= inner[size]) return inner[axis] + (inner[size] - view[size]) / 2;
      const centred = focus[axis] + (focus[size] - view[size]) / 2;
      const near = within(point[axis] + point[size] + 2 * MARGIN - view[size], centred, point[axis] - MARGIN);
      return within(inner[axis] - MARGIN, near, inner[axis] + inner[size] + after - view[size]);
    };
    canvas.viewbox({
      x: start("x", "width", LOGO_WIDTH),
      y: start("y", "height", MARGIN),
      width: view.width,
      height: view.height,
    });
  }

  /** Looks at what the other side looks at, measured from the place where they part. */
  follow(other) {
    const [canvas, theirs] = [this.get("canvas"), other.get("canvas")];
    if (this.isFollowing || other.isFollowing) return;
    if (canvas.getRootElement().id !== theirs.getRootElement().id) return;
    const [{ x, y, scale }, { outer }] = [theirs.viewbox(false), canvas.viewbox(false)];
    const shift = (axis) => this.parting?.[axis] - other.parting?.[axis] || 0;
    this.isFollowing = true;
    canvas.viewbox({
      x: x + shift("x"),
      y: y + shift("y"),
      width: outer.width / scale,
      height: outer.height / scale,
    });
    this.isFollowing = false;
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
