// <process-diagram src marks data-keep>: a version's diagram, with the marks of monitor/diagrams.py.
import Viewer from "bpmn-js/lib/NavigatedViewer";
import { getMid } from "diagram-js/lib/layout/LayoutUtil";
import { getBBox } from "diagram-js/lib/util/Elements";
import { el, icon } from "interlock/dom.js";
import { request } from "interlock/http.js";
import { withLayout } from "interlock/layout.js";
import { behaviours, drawingOptions, fit } from "../../designer/js/canvas/drawing.js";
import { uncoloured } from "../../designer/js/canvas/imported-colours.js";

const ZOOM_STEP = 1.25;
const MARGINS = 72;
const READABLE_SCALE = 0.8;
const SMALL_SHAPE = 50;

/** The engine's id of an element. It differs from the canvas's when it is no XML name. */
const idOf = (object) => object.$attrs?.["interlock:id"] ?? object.id;
const ownId = (element) => idOf(element.businessObject);

const inside = (object) => (object.flowElements ?? []).flatMap((child) => [child, ...inside(child)]);

/** A collapsed subprocess also shows the trouble that it hides, or else what its mark has for `inside`. */
function markOf({ businessObject: object, collapsed }, marks) {
  const mark = marks.get(idOf(object)) ?? {};
  if (collapsed && mark.inside) return { ...mark, badges: [...mark.badges, ...mark.inside] };
  const hidden = collapsed ? inside(object).flatMap((child) => marks.get(idOf(child))?.badges ?? []) : [];
  if (!hidden.length) return mark;
  const kinds = new Map(
    hidden.filter((found) => found.icon && !found.href).map((found) => [found.state, found]),
  );
  return { ...mark, badges: [...(mark.badges ?? []), ...kinds.values()] };
}

function badge({ state, text, title, icon: name, href }) {
  const attributes = { class: `mark state-${state}`, title: title || null, href: href || null };
  const label = href ? title : null;
  return el(href ? "a" : "span", { ...attributes, "aria-label": label }, name && icon(name), text);
}

/** Badges sit on a shape's top edge unless its label or its host is there, and halfway along a flow. */
function badgePosition(element) {
  const { waypoints, label, host, y, width, height } = element;
  const isTopTaken = host ? host.y < y : label && label.y + label.height <= y;
  if (!waypoints) return { top: isTopTaken ? height : 0, left: width / 2 };
  const [middle, box] = [getMid(element), getBBox(element)];
  return { top: middle.y - box.y, left: middle.x - box.x };
}

function button(label, name, onclick) {
  const attributes = { type: "button", title: label, "aria-label": label, onclick };
  return el("button", { class: "button button-small button-icon", ...attributes }, icon(name));
}

class ProcessDiagram extends HTMLElement {
  static observedAttributes = ["src", "marks"];
  drawn = new Map();
  /** The ids of the elements that matter most. If the whole diagram is too small to read, it shows these. */
  subject = [];

  connectedCallback() {
    if (this.viewer) return;
    const container = el("div", { class: "diagram" });
    this.append(container, this.controls());
    // This includes the designer's font, because a label's box is only as wide as its text was there.
    const options = drawingOptions(behaviours(uncoloured));
    this.viewer = new Viewer({ ...options, container });
    this.canvas = this.viewer.get("canvas");
    this.viewer.on("element.click", ({ element }) => {
      const detail = { id: element.parent ? ownId(element) : null };
      this.dispatchEvent(new CustomEvent("diagram:pick", { bubbles: true, detail }));
    });
    this.viewer.on("root.set", 250, () => this.frame());
    // The wheel scrolls the page, as it does everywhere else. With Ctrl it zooms.
    container.addEventListener("wheel", (e) => e.ctrlKey || e.metaKey || e.stopPropagation(), true);
    new ResizeObserver(() => this.ready && this.frame()).observe(container);
    this.load();
  }

  attributeChangedCallback(name) {
    if (name === "src" && this.viewer) this.load();
    else if (this.ready) this.paint();
  }

  get ready() {
    return this.hasAttribute("data-ready");
  }

  controls() {
    const zoom = (factor) => () => this.canvas.zoom(this.canvas.zoom() * factor);
    const toggle = () => (document.fullscreenElement ? document.exitFullscreen() : this.requestFullscreen());
    return el(
      "div",
      { class: "diagram-controls" },
      button("Zoom in", "plus", zoom(ZOOM_STEP)),
      button("Zoom out", "minus", zoom(1 / ZOOM_STEP)),
      button("Fit the diagram", "maximize", () => this.fit()),
      document.fullscreenEnabled && button("Full screen", "expand", toggle),
    );
  }

  fit() {
    fit(this.canvas);
  }

  frame() {
    const { canvas } = this;
    this.fit();
    const isHere = (it) => it.parent && canvas.findRoot(it) === canvas.getRootElement();
    const shown = this.viewer
      .get("elementRegistry")
      .filter((it) => isHere(it) && this.subject.includes(ownId(it)));
    if (!shown.length) return;
    const [{ inner, outer, scale: whole }, box] = [canvas.viewbox(false), getBBox(shown)];
    const room = (side) => (outer[side] - MARGINS) / box[side];
    const scale = Math.min(READABLE_SCALE, room("width"), room("height"));
    if (scale <= whole * ZOOM_STEP) return; // Too little is gained for hiding the rest.
    const size = { width: outer.width / scale, height: outer.height / scale };
    // The view leaves the subject's middle rather than show empty room on one side and cut the other off.
    const start = (axis, side) => {
      const margin = MARGINS / 2 / scale;
      const ends = [inner[axis] - margin, inner[axis] + inner[side] + margin - size[side]];
      const centred = box[axis] + (box[side] - size[side]) / 2;
      return Math.min(Math.max(centred, Math.min(...ends)), Math.max(...ends));
    };
    canvas.viewbox({ x: start("x", "width"), y: start("y", "height"), ...size });
  }

  async load() {
    const src = this.getAttribute("src");
    this.removeAttribute("data-ready");
    try {
      const xml = await withLayout(await request(src));
      await document.fonts.ready; // Labels are measured as they are drawn.
      if (src !== this.getAttribute("src")) return;
      await this.viewer.importXML(xml);
      await this.open(new URL(src, location).searchParams.get("process"));
    } catch (error) {
      this.append(el("p", { class: "notice tone-warning" }, `The diagram cannot be shown. ${error.message}`));
      return;
    }
    this.querySelector(".notice")?.remove();
    this.drawn.clear();
    const { inner, outer } = this.canvas.viewbox(false);
    const needed = inner.height * Math.min(1, outer.width / inner.width) + MARGINS;
    this.style.setProperty("--diagram-needs", `${Math.round(needed)}px`);
    this.setAttribute("data-ready", "");
    this.paint();
    this.reveal(this.revealed);
  }

  /** Goes to the plane that has an element, which may be that of a collapsed subprocess. */
  reveal(id) {
    this.revealed = id;
    const found =
      id && this.ready && this.viewer.get("elementRegistry").find((it) => it.parent && ownId(it) === id);
    if (found) this.canvas.setRootElement(this.canvas.findRoot(found));
    if (this.ready) this.frame();
  }

  /** A file may hold several processes, each with a diagram of its own. */
  async open(process) {
    const shows = ({ plane: { bpmnElement: root } }) =>
      [root, ...(root?.participants ?? []).map((pool) => pool.processRef)].some(
        (it) => it && idOf(it) === process,
      );
    const { diagrams } = this.viewer.getDefinitions();
    const own = diagrams.find(shows);
    if (own && own !== diagrams[0]) await this.viewer.open(own);
  }

  paint() {
    const marks = new Map(Object.entries(JSON.parse(this.getAttribute("marks") || "{}")));
    const overlays = this.viewer.get("overlays");
    for (const element of this.viewer.get("elementRegistry").getAll()) {
      if (!element.parent || element.labelTarget) continue;
      const mark = markOf(element, marks);
      const text = JSON.stringify(mark);
      if (text === (this.drawn.get(element) ?? "{}")) continue;
      this.drawn.set(element, text);
      const { looks = [], badges = [], heat } = mark;
      const graphics = this.canvas.getGraphics(element);
      graphics.dataset.looks = [...looks, ...(heat === undefined ? [] : ["heat"])].join(" ");
      graphics.style.setProperty("--heat", heat ?? 0);
      // Flows often share a stretch, and the one that was taken belongs on top.
      if (element.waypoints && looks.length) graphics.parentNode.parentNode.append(graphics.parentNode);
      overlays.remove({ element, type: "marks" });
      if (!badges.length) continue;
      const html = el("div", { class: "marks", "data-node": ownId(element) }, badges.map(badge));
      const position = badgePosition(element);
      // An event or a gateway is so small that a wide badge on its edge would hide it.
      if (element.width <= SMALL_SHAPE && !element.host)
        html.dataset.beside = position.top ? "below" : "above";
      overlays.add(element, "marks", { html, position, scale: { min: 0.85, max: 1.2 } });
    }
  }
}

customElements.define("process-diagram", ProcessDiagram);
