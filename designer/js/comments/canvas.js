// Comments on a process's canvas. comments.js says what a surface is.
import { icon } from "interlock/dom.js";
import { ancestors, titleOf } from "../model/elements.js";
import { Marks, overlay } from "./marks.js";
import { placer } from "./placement.js";

const FIRST = 2000;

const described = ({ id, bpmnElement: object }) => ({ id: object.id, drawing: id, title: titleOf(object) });

export class CanvasSurface {
  whole = "The whole process";

  constructor(editor, comments) {
    this.editor = editor;
    this.marks = new Marks(comments, (threads) => this.marksFor(threads));
    editor.modeler.on("root.set", () => this.marks.drawSoon());
    // Before the editor hears of the change, and draws the panel again.
    editor.modeler.on(["import.done", "commandStack.changed"], FIRST, () => {
      this.index = null;
      this.marks.drawAfterEdit();
    });
    const entry = {
      group: "edit",
      title: "Comment",
      html: `<div class="entry comment-entry">${icon("message-square").outerHTML}</div>`,
      action: { click: () => comments.compose() },
    };
    editor.get("contextPad").registerProvider({ getContextPadEntries: () => ({ comment: entry }) });
    editor.get("keyboard").addListener(({ keyEvent: { key, ctrlKey, metaKey } }) => {
      if (key !== "k" || ctrlKey || metaKey) return;
      comments.compose();
      return true;
    });
  }

  /** Returns an element's shape or line in the file, whichever diagram that is on. */
  drawingOf({ id, drawing }) {
    if (!this.index) {
      const diagrams = this.editor.modeler.getDefinitions()?.diagrams ?? [];
      const all = diagrams.flatMap(({ plane }) => plane?.planeElement ?? []).filter((it) => it.bpmnElement);
      const by = (key) => new Map(all.map((it) => [key(it), it]));
      this.index = {
        id: by((it) => it.bpmnElement.id),
        engineId: by((it) => it.bpmnElement.get("interlock:id")),
        drawing: by((it) => it.id),
      };
    }
    // An id may have changed here, and not yet on the server.
    return (
      this.index.id.get(id) ?? this.index.engineId.get(id) ?? (drawing && this.index.drawing.get(drawing))
    );
  }

  find(element) {
    const drawing = this.drawingOf(element);
    return drawing ? described(drawing) : undefined;
  }

  get selection() {
    const selected = this.editor.get("selection").get();
    return [...new Set(selected.map((it) => it.labelTarget ?? it))];
  }

  selected() {
    return this.selection.flatMap((it) => this.find(it) ?? []);
  }

  isVisible(element) {
    const canvas = this.editor.get("canvas");
    return (
      Boolean(element?.parent) && !element.hidden && canvas.findRoot(element) === canvas.getRootElement()
    );
  }

  /** Returns what stands for an element in this view: itself, or the collapsed subprocess that it is in. */
  shownAs(element) {
    const around = ancestors(this.drawingOf(element)?.bpmnElement);
    return around
      .map(({ id }) => this.editor.get("elementRegistry").get(id))
      .find((it) => this.isVisible(it));
  }

  holds(element) {
    return this.selection.includes(this.shownAs(element));
  }

  async reveal(element) {
    const { editor } = this;
    const around = ancestors(this.drawingOf(element)?.bpmnElement).filter((it) => this.drawingOf(it));
    if (!around.length) return;
    // The diagram of a collapsed subprocess is loaded with the one that shows the subprocess.
    if (!editor.get("elementRegistry").get(around[0].id)) await editor.goTo(around.at(-1).id);
    // The panel may be about to open, and takes its room from the canvas.
    await new Promise(requestAnimationFrame);
    await editor.goTo(around[0].id);
  }

  narrowed() {
    const canvas = this.editor.get("canvas");
    canvas.resized();
    if (this.selection.length) canvas.scrollToElement(this.selection[0]);
  }

  marksFor(open) {
    const { editor } = this;
    const byElement = Map.groupBy(open, (thread) => this.shownAs(thread.element));
    byElement.delete(undefined);
    const visible = editor.get("elementRegistry").filter((it) => this.isVisible(it) && !it.labelTarget);
    const placeOf = placer(editor.get("canvas"), editor.get("canvasScene"), visible);
    return [...byElement].map(([element, threads]) => {
      const place = placeOf(element);
      const put = (html) => overlay(editor.get("overlays"), element, place, html);
      return { id: element.id, title: titleOf(element), threads, place, put };
    });
  }
}
