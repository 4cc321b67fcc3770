// Where each person is in the file. A selection lists the cell, column or shapes, and then the open view.
import { hueOf } from "../editor/people.jsx";
import { descendants } from "../model/reconcile.js";

const SHEET = ".draft-table";
/** No element can have this id. */
const OVERVIEW = "#overview";
const PLACES = "td[data-element-id], th[data-col-id]";

export const idOfView = ({ type, element }) => (type === "drd" ? OVERVIEW : element.id);

/** The cell, the note of a rule or the head of a column that has an id. */
export function cellOf(id) {
  const value = CSS.escape(id);
  const places = `td:not(.rule-index)[data-element-id="${value}"], th[data-col-id="${value}"]`;
  return document.querySelector(`${SHEET} :is(${places})`);
}

export class Presence {
  /** The id of the cell that was last chosen. A viewer has no cursor there. */
  chosen = null;
  outlined = [];

  constructor(editor) {
    this.editor = editor;
    this.modeler = editor.modeler;
    for (const type of ["people", "document"]) editor.on(type, () => this.show());
    this.modeler.on("views.changed", () => this.show());
    for (const type of ["click", "focusin"])
      addEventListener(type, ({ target }) => this.choose(target), true);
  }

  choose(target) {
    if (!target.closest?.(`${SHEET} .tjs-table`)) return;
    const { elementId, colId } = target.closest(PLACES)?.dataset ?? {};
    this.chosen = elementId ?? colId;
  }

  selection() {
    const view = this.modeler.getActiveView();
    if (!view) return [];
    const { labelled } = this.editor.updates.view;
    const shapes = view.type !== "drd" ? [] : labelled ? [labelled] : this.service("selection").get();
    const cells = this.chosen && cellOf(this.chosen) ? [this.chosen] : [];
    return [...shapes.map(({ id }) => id), ...cells, idOfView(view)];
  }

  service(name) {
    return this.modeler.getActiveViewer().get(name);
  }

  show() {
    const { people } = this.editor.state;
    for (const cell of this.outlined.splice(0)) delete cell.dataset.others;
    if (this.modeler.getActiveView()?.type === "drd") return this.service("othersSelections").show(people);
    for (const { user, selection } of people) {
      for (const cell of selection.map(cellOf).filter(Boolean)) {
        cell.dataset.others = [cell.dataset.others, user].filter(Boolean).join(", ");
        cell.style.setProperty("--hue", hueOf(user));
        this.outlined.push(cell);
      }
    }
  }

  /** Goes to the first id of someone's selection. The focus stays, so that nobody types in their cell by accident. */
  async reveal(id) {
    const { modeler } = this;
    const { selection = [] } = this.editor.state.people.find((it) => it.selection[0] === id) ?? {};
    const [overview, ...others] = modeler.getViews();
    const isInOverview = selection.at(-1) === OVERVIEW;
    const holder = others.find(({ element }) => descendants(element).some((it) => it.id === id));
    const view = (!isInOverview && holder) || overview;
    this.editor.setMode("design");
    if (view.element !== modeler.getActiveView().element) await modeler.open(view);
    const shape = view === overview && this.service("elementRegistry").get(id);
    if (shape) this.service("canvas").scrollToElement(shape);
    else cellOf(id)?.scrollIntoView({ block: "center", inline: "nearest" });
  }
}
