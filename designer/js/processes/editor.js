// The process editor: its canvas, its state, and what follows from each change. Components only show this.
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";
import { tidy, withLayout } from "interlock/layout.js";
import { toast } from "interlock/toast.js";
import { fit } from "../canvas/drawing.js";
import { createModeler } from "../canvas/modeler.js";
import { InPlaceUpdate } from "../canvas/update-in-place.js";
import { DraftEditor } from "../editor/draft-editor.js";
import { contentsOf, titleOf } from "../model/elements.js";
import { Simulation } from "../simulation/simulation.js";
import { YamlLink } from "./yaml-link.js";

const PALETTE_WIDTH = 110;
/** Room around an element that is brought into view, for the palette and for its own icons. */
const SCROLL_MARGIN = { top: 80, bottom: 100, right: 160, left: PALETTE_WIDTH + 40 };

function isLaidOut({ rootElement: { diagrams = [] }, elementsById }) {
  const drawn = new Set(
    diagrams.flatMap(({ plane }) => plane?.planeElement ?? []).map((di) => di.bpmnElement),
  );
  const lacksLayout = (it) =>
    !drawn.has(it) && isAny(it, ["bpmn:FlowNode", "bpmn:SequenceFlow", "bpmn:Lane"]);
  return drawn.size > 0 && !Object.values(elementsById).some(lacksLayout);
}

export class ProcessEditor extends DraftEditor {
  modeler = createModeler();

  constructor(config) {
    super(config);
    this.simulation = new Simulation(this);
    this.modeler.on(["selection.changed", "root.set"], () => this.update());
    this.yamlLink = new YamlLink(this);
    this.follow(this.modeler);
    this.modeler.on(["directEditing.activate", "directEditing.deactivate"], ({ type, active }) => {
      this.labelled = type.endsWith(".activate") ? active.element : null;
    });
    this.on("people", () => this.get("othersSelections").show(this.state.people));
    this.modeler.on("autoPlace.end", 2000, ({ shape }) =>
      this.get("canvas").scrollToElement(shape, SCROLL_MARGIN),
    );
  }

  get(service) {
    return this.modeler.get(service);
  }

  mark({ problems }) {
    this.get("problemMarks").show(problems);
  }

  async drawable(xml, former) {
    // The text will have to be read to be shown, and that also tells whether anything lacks a layout.
    if (this.state.ready && !former && xml !== this.state.xml) {
      if (this.prepared?.xml !== xml) this.prepared = await InPlaceUpdate.prepare(this.modeler, xml);
      if (isLaidOut(this.prepared.parsed)) return xml;
    }
    return withLayout(xml, former);
  }

  async importDraft() {
    this.setMode(this.config.instance ? "simulate" : "design");
    return { ...(await this.modeler.importXML(this.state.xml)), yamlOpen: Boolean(this.state.typed) };
  }

  async opened() {
    this.fit();
    if (this.config.instance) return;
    const view = this.get("canvas").viewbox();
    await this.check();
    // The list of problems takes its room from the canvas.
    requestAnimationFrame(() => {
      const { x, y, scale } = this.get("canvas").viewbox();
      const untouched =
        x === view.x && y === view.y && scale === view.scale && !this.get("selection").get().length;
      if (untouched && this.state.problems?.length) this.fit();
    });
  }

  async redraw(xml, { unlessBusy }) {
    const busy = unlessBusy && this.busyWith();
    if (busy && this.postponed === xml) return false;
    const update =
      this.prepared?.xml === xml ? this.prepared : await InPlaceUpdate.prepare(this.modeler, xml);
    const compared = busy && update.reconcile();
    this.postponed = busy && update.disturbs(busy, compared) ? xml : null;
    if (this.postponed) return false;
    this.prepared = null;
    try {
      await update.apply(this.diagram(), compared);
    } catch (error) {
      await this.modeler.importXML(this.state.xml);
      throw error;
    }
    this.get("problemMarks").show(this.state.problems ?? []);
    return true;
  }

  /** The edit that the user is in the middle of, if any. */
  busyWith() {
    const selected = this.get("selection").get();
    const { shapes, shape, connection, start } = this.get("dragging").context()?.data.context ?? {};
    const dragged = [shapes, shape, connection, start].flat().filter((it) => it?.businessObject);
    if (dragged.length) return { activity: "drag", elements: dragged };
    if (this.labelled) return { activity: "label", elements: [this.labelled] };
    const elements = selected.length ? selected : [this.get("canvas").getRootElement()];
    return this.typists.size ? { activity: "panel", elements } : null;
  }

  selection() {
    return [
      ...new Set(
        this.get("selection")
          .get()
          .map((element) => (element.labelTarget ?? element).id),
      ),
    ];
  }

  async flush() {
    if (this.labelled) this.get("directEditing").complete();
    this.yamlLink.finish();
    await super.flush();
    if (this.state.typed) await this.yamlLink.queue;
  }

  get isTyping() {
    return super.isTyping || Boolean(this.yamlLink.pause);
  }

  async restore(content) {
    await this.replace({ ...content, xml: await withLayout(content.xml) });
    this.setMode("design");
    this.fit();
  }

  async tidy() {
    try {
      await this.flush();
      await this.rewrite(tidy);
      this.fit();
    } catch (error) {
      toast(`The diagram could not be tidied, and is as it was. ${error.message}`, "warning");
    }
  }

  /** The canvas can be edited only in the mode "design". */
  setMode(mode) {
    this.flush();
    this.get("trace").stop();
    // A selection's outline could be mistaken for a token or a change.
    if (mode !== "design") this.get("selection").select([]);
    this.get("lock").set(mode !== "design" || !this.config.canEdit);
    this.update({ mode });
  }

  fit(smallest) {
    fit(this.get("canvas"), this.get("lock").locked ? 0 : PALETTE_WIDTH, smallest);
  }

  /** A file can hold several diagrams; those of collapsed subprocesses are reached from their parent. */
  diagrams() {
    const all = this.modeler.getDefinitions()?.diagrams ?? [];
    return all.filter(({ plane }) => plane?.bpmnElement && !is(plane.bpmnElement, "bpmn:SubProcess"));
  }

  diagram() {
    const roots = this.get("canvas").getRootElements();
    return this.diagrams().find(({ plane }) => roots.some((root) => root.di === plane));
  }

  async openDiagram(id) {
    await this.flush();
    await this.modeler.open(id);
    this.fit();
    this.get("problemMarks").show(this.state.problems ?? []);
    this.update();
  }

  /** Returns an element's title, whichever diagram of the file it is on. */
  titleOf(id) {
    const everywhere = () => this.modeler.getDefinitions().rootElements.flatMap(contentsOf);
    const found = this.get("elementRegistry").get(id) ?? everywhere().find((object) => object.id === id);
    return found ? titleOf(found) : id;
  }

  reveal(id) {
    return this.goTo(id);
  }

  /** Selects an element and brings it into view. A process's id, or none, selects the process. */
  async goTo(id) {
    const registry = this.get("elementRegistry");
    const isDrawing = (di) => di.bpmnElement?.id === id;
    const elsewhere = this.diagrams().find(({ plane }) => plane.planeElement?.some(isDrawing));
    if (!registry.get(id) && elsewhere) await this.openDiagram(elsewhere.id);
    const isPool = ({ businessObject: { processRef } }) => processRef && (!id || processRef.id === id);
    const element = registry.get(id) ?? registry.find(isPool);
    if (!element?.parent) return this.get("selection").select([]);
    this.get("canvas").scrollToElement(element, SCROLL_MARGIN);
    this.get("selection").select(element);
  }
}
