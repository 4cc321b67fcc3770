// Comments on a decision's table, and on the overview. comments.js says what a surface is.
import { isDecision } from "../decisions/modeler.js";
import { Marks, overlay } from "./marks.js";

const ON_A_SHAPE = { top: -18, left: -6 };
const SHEET = ".draft-table";
const TITLE = ".decision-table-name, .decision-name, .element-name";

/** Lists what can be commented on, as {id, title, owner}. A rule or a column has the selector of its `cell`. */
function* partsOf(definitions) {
  for (const owner of [...(definitions?.drgElement ?? []), ...(definitions?.artifact ?? [])]) {
    const title = owner.name || owner.text || owner.id;
    yield { id: owner.id, engineId: owner.$attrs["interlock:id"], title, owner, cell: null };
    const { rule = [], input = [], output = [] } = owner.decisionLogic ?? {};
    for (const [index, { id }] of rule.entries()) {
      const cell = `td.rule-index[data-row-id="${CSS.escape(id)}"]`;
      yield { id, title: `Rule ${index + 1} of ${title}`, owner, cell };
    }
    for (const [index, { id, label, name, inputExpression }] of [...input, ...output].entries()) {
      const words = label || name || inputExpression?.text || index + 1;
      yield { id, title: `Column ${words} of ${title}`, owner, cell: `th[data-col-id="${CSS.escape(id)}"]` };
    }
  }
}

export class TableSurface {
  whole = "The whole file";
  /** The ids of the rule and the column of the cell that was last chosen. A viewer has no cursor there. */
  chosen = [];

  constructor(editor, comments) {
    Object.assign(this, { editor, comments, sheet: document.querySelector(SHEET) });
    this.marks = new Marks(comments, (threads) => this.marksFor(threads));
    const changed = () => {
      this.index = null;
      this.marks.drawSoon();
    };
    editor.modeler.on(["import.done", "views.changed"], changed);
    editor.modeler.on("viewer.created", ({ viewer }) => {
      viewer.on(["import.done", "elements.changed"], changed);
      if (viewer.get("canvas", false)) viewer.on("selection.changed", () => comments.update({}));
    });
    // dmn-js replaces cells as it likes, and a mark goes with its cell.
    const watcher = new MutationObserver(() => this.marks.areInPlace || this.marks.drawSoon());
    watcher.observe(this.sheet, { childList: true, subtree: true });
    for (const type of ["click", "focusin"])
      this.sheet.addEventListener(type, ({ target }) => this.choose(target), { capture: true });
  }

  get view() {
    return this.editor.modeler.getActiveView();
  }

  service(name) {
    return this.editor.modeler.getActiveViewer().get(name);
  }

  get parts() {
    this.index ??= new Map([...partsOf(this.editor.modeler.getDefinitions())].map((it) => [it.id, it]));
    return this.index;
  }

  choose(target) {
    if (target.closest(".comment-mark") || !target.closest(".decision-canvas")) return;
    const { rowId, colId } = target.closest("td, th")?.dataset ?? {};
    this.setChosen([rowId, colId]);
  }

  setChosen(ids) {
    if (ids.join() === this.chosen.join()) return;
    this.chosen = ids;
    if (this.comments.isShown) this.comments.update({});
  }

  find({ id, drawing }) {
    const all = () => [...this.parts.values()];
    const isIt = (it) => it.engineId === id || (drawing && !it.cell && it.owner.di?.id === drawing);
    const part = this.parts.get(id) ?? all().find(isIt);
    return part && { id: part.id, title: part.title, drawing: part.cell ? null : part.owner.di?.id };
  }

  selected() {
    if (!this.view) return [];
    const { type, element } = this.view;
    const inTable = this.chosen.filter((id) => this.parts.get(id)?.owner === element);
    const ids =
      type === "drd"
        ? this.service("selection")
            .get()
            .map(({ id }) => id)
        : [...inTable, element.id];
    return ids.flatMap((id) => (this.parts.has(id) ? this.find({ id }) : []));
  }

  holds({ id }) {
    const shown = this.view?.type === "drd" ? this.parts.get(id)?.owner.id : id;
    const selected = this.selected().map((it) => it.id);
    // The open decision is always on offer, but is not what was pointed at if one of its cells was.
    return selected.includes(shown) && (shown !== this.view.element.id || selected.length === 1);
  }

  async reveal(element) {
    const { modeler } = this.editor;
    const part = this.parts.get(this.find(element)?.id);
    if (!part) return;
    const inOverview = !part.cell && this.view.type === "drd";
    const own = !inOverview && isDecision(part.owner) && modeler.getView(part.owner);
    const view = own || modeler.getViews().find(({ type }) => type === "drd");
    if (view && view.element !== this.view.element) await modeler.open(view);
    this.setChosen([part.id]);
    const shape = this.view.type === "drd" && this.service("elementRegistry").get(part.owner.id);
    if (shape) this.service("selection").select(shape);
    await new Promise(requestAnimationFrame);
    const cell = part.cell && this.sheet.querySelector(part.cell);
    cell?.scrollIntoView({ block: "nearest", inline: "nearest" });
    const row = cell?.matches("td") ? [...cell.parentElement.children] : [cell];
    for (const it of row)
      it?.animate({ backgroundColor: ["var(--bio-primary-surface-strong)", "transparent"] }, 2000);
  }

  marksFor(open) {
    const inOverview = this.view?.type === "drd";
    const shownAs = ({ element }) => {
      const part = this.parts.get(this.find(element)?.id);
      if (inOverview)
        return this.service("elementRegistry").get(part?.owner.id) && this.parts.get(part.owner.id);
      return part?.owner === this.view?.element ? part : undefined;
    };
    const byPart = Map.groupBy(open, shownAs);
    byPart.delete(undefined);
    return [...byPart].map(([{ id, title, cell }, threads]) => {
      const put = (html) => {
        if (inOverview) return overlay(this.service("overlays"), id, ON_A_SHAPE, html);
        return cell
          ? this.sheet.querySelector(cell)?.append(html)
          : this.sheet.querySelector(TITLE)?.after(html);
      };
      return { id, title, threads, place: this.view.type, put };
    });
  }
}
