// The decision editor: its state, and what follows from each change. Components only show this.

import { request } from "interlock/http.js";
import { DraftEditor } from "../editor/draft-editor.js";
import { selectorOf } from "./marks.jsx";
import { createModeler, decisionIn, idOf, isDecision, show } from "./modeler.js";

export class DecisionEditor extends DraftEditor {
  /** The sample inputs as typed, by name. Decisions of one file tend to share them. */
  samples = new Map();

  constructor(config) {
    super(config);
    this.modeler = createModeler(config.canEdit);
    this.modeler.on("viewer.created", ({ viewer }) => void (config.canEdit && this.follow(viewer)));
    this.modeler.on("views.changed", () => this.update());
    // A link from the monitor names a decision, and perhaps a version and the rules that matched.
    this.linked = Object.fromEntries(new URLSearchParams(location.search));
  }

  async importDraft() {
    const { warnings } = await this.modeler.importXML(this.state.xml, { open: false });
    await show(this.modeler, this.linked.decision ?? this.state.draft.definitionId);
    return { warnings, mode: this.linked.version ? "versions" : "design" };
  }

  /** The decision that is open, or in the overview the file's main one. */
  get decision() {
    const element = this.modeler.getActiveView()?.element;
    return isDecision(element) ? element : decisionIn(this.modeler, this.state.draft.definitionId);
  }

  get commands() {
    return this.modeler.getActiveViewer()?.get("commandStack", false);
  }

  change(element, properties) {
    this.commands.execute("element.updateProperties", { element, properties });
  }

  mark({ questions }) {
    this.update({ questions });
    this.runTrial();
  }

  async runTrial() {
    const decision = this.decision && idOf(this.decision);
    const asked = this.state.questions?.[decision] ?? [];
    const variables = asked.map(({ name }) => [name, this.samples.get(name) ?? ""]);
    const body = { xml: this.state.xml, decision, variables };
    this.latestTrial = body;
    if (!this.tried || !decision) return this.update({ trial: null });
    const trial = await this.server.call("trial", body).catch((error) => ({ error: error.message }));
    if (this.latestTrial === body) this.update({ trial: { decision, ...trial } });
  }

  tryWith(typed) {
    for (const [name, text] of typed) this.samples.set(name, text);
    this.tried = true;
    return this.runTrial();
  }

  async redraw(xml) {
    const open = this.modeler.getActiveView()?.element;
    await this.modeler.importXML(xml, { open: false });
    await show(this.modeler, isDecision(open) ? idOf(open) : null);
    return true;
  }

  selection() {
    return [];
  }

  reveal(id) {
    return this.goTo({ id });
  }

  async restore(url) {
    const xml = await request(url);
    this.setMode("design");
    await this.replace({ xml });
  }

  titleOf({ id }) {
    return decisionIn(this.modeler, id)?.name || id || "File";
  }

  /** Opens a decision, and puts the cursor in the first of its `parts`. */
  async goTo({ id, parts: [part] = [] }) {
    await show(this.modeler, id);
    const decision = decisionIn(this.modeler, id);
    const selector = decision && part && selectorOf(decision, part);
    const cells = selector ? [...document.querySelectorAll(`.draft-table ${selector}`)] : [];
    cells[0]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    const fields = cells.map((cell) => cell.querySelector("[contenteditable]"));
    fields.find(Boolean)?.focus();
  }
}
