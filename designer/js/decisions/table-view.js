// Keeps the open table in line with its model. update-in-place.js says what a view has.
import { isCell } from "./changes.js";

const columnsOf = ({ input = [], output = [] }) => [...input, ...output];
const cellsOf = ({ inputEntry = [], outputEntry = [] }) => [...inputEntry, ...outputEntry];
const fill = (list, items) => list.splice(0, list.length, ...items);

/** Scrolls by as much as most of the visible rules have moved, for example because one was added above. */
function keepingRulesInPlace(container, work) {
  const frame = container.querySelector(".tjs-table-container");
  if (!frame.scrollTop) return work();
  const { top, bottom } = frame.getBoundingClientRect();
  const topOf = (row) => row.getBoundingClientRect().top;
  const rows = [...frame.querySelectorAll("tbody > tr")].map((row) => ({ row, was: topOf(row) }));
  work();
  const visible = rows.filter(({ row, was }) => row.isConnected && was >= top && was < bottom);
  const shifts = visible.map(({ row, was }) => topOf(row) - was).sort((a, b) => a - b);
  frame.scrollTop += shifts[shifts.length >> 1] ?? 0;
}

export class TableView {
  /** What the latest popup was opened for. */
  context = {};

  constructor(viewer) {
    this.get = (...service) => viewer.get(...service);
    viewer.on("contextMenu.open", ({ context }) => {
      this.context = context;
    });
    viewer.on(["dragAndDrop.dragStart", "dragAndDrop.dragEnd"], ({ type }) => {
      this.isDragging = type.endsWith("Start");
    });
  }

  get container() {
    return this.get("renderer").getContainer();
  }

  /** The cell, rule or column that the open popup is about. */
  get popupSubject() {
    if (!this.container.querySelector(".context-menu")) return null;
    const { input, output, element, id } = this.context;
    return input ?? output ?? (element ?? this.get("elementRegistry").get(id))?.businessObject;
  }

  isBusy(changes, decision, isTyping) {
    if (this.isDragging || !isTyping) return Boolean(this.isDragging);
    if (this.isPopupOutdated(changes)) return true;
    if (this.popupSubject) return false;
    const id = document.activeElement.closest("td")?.dataset.elementId;
    const typedIn = this.get("elementRegistry").get(id)?.businessObject;
    // Outside the cells, there are the decision's name and id, and the outputs' defaults.
    return (typedIn ? [typedIn] : [decision, ...decision.decisionLogic.output]).some((it) =>
      changes.touches(it),
    );
  }

  /** Popups copy values when they open, and would write those back. The menu of actions copies none. */
  isPopupOutdated(changes) {
    const subject = this.popupSubject;
    if (!subject) return false;
    if (this.context.contextMenuType === "context-menu") return changes.removes(subject);
    const column = this.context.element?.col?.businessObject;
    return changes.touches(subject) || changes.touches(column);
  }

  canFollow(changes, decision) {
    return !changes.sets(decision, "decisionLogic");
  }

  prepare(changes, decision) {
    this.formerId = decision.id;
    if (this.isPopupOutdated(changes)) this.get("contextMenu").close();
  }

  follow(changes, decision) {
    if (!changes.decisions.has(decision)) return;
    const [eventBus, registry, commands] = ["eventBus", "elementRegistry", "commandStack"].map((name) =>
      this.get(name, false),
    );
    if (this.formerId !== decision.id)
      eventBus.fire("element.updateId", { element: { id: this.formerId }, newId: decision.id });
    // In a large table it is much quicker to draw only the cells. Those of a viewer cannot be drawn singly.
    const parts = [...changes.parts];
    const isSingle = (it) => isCell(it) || (it.inputEntry && !changes.sets(it, "inputEntry", "outputEntry"));
    const elements = commands && parts.every(isSingle) ? parts : [this.rebuild()];
    keepingRulesInPlace(this.container, () => eventBus.fire("elements.changed", { elements }));
    if (!commands) return;
    const selected = this.get("selection").get();
    if (selected && registry.get(selected.id) !== selected) this.get("selection").deselect();
    commands.clear(); // This also moves the button beside the selected cell.
  }

  /** Gives the sheet the rows and columns that the model has now, and keeps those that it had. */
  rebuild() {
    const [root, registry] = [this.get("sheet").getRoot(), this.get("elementRegistry")];
    const known = new Map(registry.getAll().map((element) => [element.businessObject, element]));
    registry.clear();
    const elementOf = (kind, businessObject) => {
      const { id, $type: type } = businessObject;
      const element =
        known.get(businessObject) ?? this.get("elementFactory").create(kind, { id, type, businessObject });
      registry.add(element);
      return kind === "cell" ? element : Object.assign(element, { root });
    };
    const { businessObject: table, cols, rows } = root;
    fill(
      cols,
      columnsOf(table).map((column) => elementOf("col", column)),
    );
    fill(
      rows,
      (table.rule ?? []).map((rule) => elementOf("row", rule)),
    );
    for (const [index, row] of rows.entries()) {
      const cells = cellsOf(row.businessObject);
      if (cells.length !== cols.length)
        throw new Error(`Rule ${index + 1} does not have one cell for each column.`);
      fill(
        row.cells,
        cells.map((cell, at) => Object.assign(elementOf("cell", cell), { row, col: cols[at] })),
      );
    }
    for (const [at, col] of cols.entries())
      fill(
        col.cells,
        rows.map(({ cells }) => cells[at]),
      );
    return root;
  }
}
