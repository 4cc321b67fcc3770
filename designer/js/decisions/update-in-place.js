// Shows another text of the open file. The open view, its scroll position, the focus and the typing stay.
// Each kind of view has these methods, which take the `Changes` and the element that the view is open on:
//   isBusy(…, isTyping)  whether the changes would overwrite what the user is typing or dragging
//   canFollow(…)         whether the view can stay open. Otherwise it is opened anew
//   prepare(…), follow(…)  called before and after the model changes
import { Changes } from "./changes.js";
import { keepingFocus } from "./focus.js";
import { OverviewView } from "./overview-view.js";
import { TableView } from "./table-view.js";

/** The view of a formula, which can only follow its text and its name, and only where they can be edited. */
class FormulaView {
  constructor(viewer) {
    this.get = (...service) => viewer.get(...service);
    this.follows = Boolean(this.get("modeling", false)?.editLiteralExpressionText);
  }

  isBusy(changes, decision, isTyping) {
    return isTyping && changes.decisions.has(decision);
  }

  canFollow(changes, decision) {
    if (!changes.decisions.has(decision)) return true;
    const isReplaced = changes.sets(decision, "id", "decisionLogic", "variable");
    return this.follows && !isReplaced && !changes.sets(decision.variable, "typeRef");
  }

  prepare() {}

  follow(changes, decision) {
    if (changes.decisions.has(decision))
      this.get("eventBus").fire("elements.changed", { elements: [decision, decision.decisionLogic] });
  }
}

function viewOf(viewer) {
  if (viewer.get("canvas", false)) return new OverviewView(viewer);
  return viewer.get("sheet", false) ? new TableView(viewer) : new FormulaView(viewer);
}

export class InPlaceUpdates {
  views = new Map();

  constructor(modeler) {
    this.modeler = modeler;
    modeler.on("viewer.created", ({ viewer }) => void this.views.set(viewer, viewOf(viewer)));
  }

  get view() {
    return this.views.get(this.modeler.getActiveViewer());
  }

  /** Resolves to an update that can be applied as long as the model stays as it is. */
  async read(xml) {
    const definitions = this.modeler.getDefinitions();
    const parsed = await definitions.$model.fromXML(xml, "dmn:Definitions");
    return { xml, parsed, changes: new Changes(definitions, parsed) };
  }

  isBusy({ changes }, isTyping) {
    const { element } = this.modeler.getActiveView();
    const { view } = this;
    const closes = changes.removes(element) || !view.canFollow(changes, element);
    return (closes && isTyping) || view.isBusy(changes, element, isTyping);
  }

  apply({ xml, parsed, changes }) {
    const { modeler } = this;
    const { element } = modeler.getActiveView();
    const { view } = this;
    const stays = !changes.removes(element) && view.canFollow(changes, element);
    return keepingFocus(async () => {
      if (stays) view.prepare(changes, element);
      else await modeler.open(null);
      changes.apply();
      this.announce(xml, parsed, changes);
      if (stays) view.follow(changes, element);
      else await modeler.open(modeler.getView(element) ?? modeler.getViews()[0]);
      modeler._emit("import.done", { error: null, warnings: parsed.warnings });
    });
  }

  /** Does what an import does for the ids in use, the file's comments and the list of views. */
  announce(xml, { elementsById, references, warnings }, { reconciliation }) {
    const { modeler } = this;
    const adopted = Object.entries(elementsById).map(([id, object]) => [id, reconciliation.adopted(object)]);
    const read = { definitions: modeler.getDefinitions(), elementsById: Object.fromEntries(adopted) };
    modeler._emit("import.parse.start", { xml });
    modeler._emit("import.parse.complete", { ...read, references, warnings });
    modeler._updateViews();
  }
}
