// The process editor: its canvas, its state, and what follows from each change. Components only show this.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { request } from "interlock/http.js";
import { tidy, withLayout } from "interlock/layout.js";
import { toast } from "interlock/toast.js";
import { fit } from "../canvas/drawing.js";
import { createModeler } from "../canvas/modeler.js";
import { DraftEditor } from "../editor/draft-editor.js";
import { contentsOf, titleOf } from "../model/elements.js";
import { Simulation } from "../simulation/simulation.js";

const PALETTE_WIDTH = 110;
const KEPT_DOCUMENTS = 30;
/** Room around an element that is brought into view, for the palette and for its own icons. */
const SCROLL_MARGIN = { top: 80, bottom: 100, right: 160, left: PALETTE_WIDTH + 40 };

export class ProcessEditor extends DraftEditor {
  modeler = createModeler();
  /** Whole documents, for undoing what replaces the diagram: a tidy, a restore, an edit in YAML. */
  past = [];
  future = [];

  constructor(config) {
    super(config);
    this.simulation = new Simulation(this);
    this.modeler.on(["selection.changed", "root.set"], () => this.update());
    this.modeler.on("commandStack.changed", ({ trigger }) => {
      if (trigger === "execute") this.future = [];
      this.edited();
    });
    this.modeler.on("autoPlace.end", 2000, ({ shape }) =>
      this.get("canvas").scrollToElement(shape, SCROLL_MARGIN),
    );
    this.get("editorActions").unregister("undo");
    this.get("editorActions").unregister("redo");
    this.get("editorActions").register({ undo: () => this.step("undo"), redo: () => this.step("redo") });
  }

  get(service) {
    return this.modeler.get(service);
  }

  mark({ problems }) {
    this.get("problemMarks").show(problems);
  }

  async importDraft() {
    this.setMode(this.config.instance ? "simulate" : "design");
    const xml = await withLayout(this.state.xml);
    return { ...(await this.modeler.importXML(xml)), xml };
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

  /** Shows another document, and keeps the zoom, the scroll position and the selection. */
  async show(xml, origin) {
    const canvas = this.get("canvas");
    const [root, viewbox] = [canvas.getRootElement().id, canvas.viewbox()];
    const selected = this.get("selection").get();
    const diagram = this.diagram()?.id;
    this.update({ ready: false });
    try {
      await this.modeler.importXML(xml);
    } catch (error) {
      await this.modeler.importXML(this.state.xml);
      throw error;
    } finally {
      this.update({ ready: true });
    }
    if (diagram !== this.diagram()?.id && this.diagrams().some(({ id }) => id === diagram))
      await this.modeler.open(diagram);
    if (canvas.findRoot(root)) canvas.setRootElement(canvas.findRoot(root));
    canvas.viewbox(viewbox);
    const reselected = selected.flatMap(({ id }) => this.get("elementRegistry").get(id) ?? []);
    this.get("selection").select(reselected);
    this.changed(xml, origin);
  }

  async replace(xml, { origin, undoable = true } = {}) {
    const before = await this.xml();
    await this.show(xml, origin);
    if (undoable) this.past = [...this.past, before].slice(-KEPT_DOCUMENTS);
    this.future = [];
    this.update();
  }

  can(direction) {
    const stack = this.get("commandStack");
    const possible =
      direction === "undo" ? stack.canUndo() || this.past.length : stack.canRedo() || this.future.length;
    return Boolean(possible) && this.state.ready && !this.get("lock").locked;
  }

  async step(direction) {
    this.emit("flush");
    if (!this.can(direction)) return;
    const stack = this.get("commandStack");
    if (direction === "undo" ? stack.canUndo() : stack.canRedo()) return stack[direction]();
    const [from, to] = direction === "undo" ? [this.past, this.future] : [this.future, this.past];
    to.push(await this.xml());
    await this.show(from.pop());
  }

  async restore(url) {
    await this.replace(await withLayout(await request(url)));
    this.setMode("design");
    this.fit();
  }

  async tidy() {
    try {
      await this.replace(await tidy(await this.xml()));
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
