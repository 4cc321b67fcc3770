// One past instance, beside a simulation of it. To the simulation's components, this is the editor.
import { Simulation } from "../../simulation/simulation.js";
import { SideDiagram } from "./diagram.js";

/** A simulation that begins with the steps of a real instance, and takes them again after going back. */
class Replay extends Simulation {
  constructor(sides, run) {
    super(sides);
    Object.assign(this, { run, recorded: run.steps });
  }

  /** Whether every step so far is the recorded one. */
  get follows() {
    const { steps } = this.snapshot ?? this.run;
    return JSON.stringify(steps) === JSON.stringify(this.recorded.slice(0, steps.length));
  }

  get nextRecorded() {
    return this.snapshot && this.follows && this.recorded[this.snapshot.steps.length];
  }

  get isAtEnd() {
    return this.follows && !this.nextRecorded;
  }

  get canStep() {
    return Boolean(this.nextRecorded) || super.canStep;
  }

  async step() {
    if (!this.nextRecorded) return super.step();
    if (this.busy) return;
    if (!(await this.load({ steps: [...this.snapshot.steps, this.nextRecorded] }))) return;
    // What comes after the recorded steps is for the user to decide.
    if (!this.nextRecorded || this.snapshot.stopped) this.pause();
    this.showStep();
  }

  async save(name) {
    const { editor, run, snapshot } = this;
    const body = { ...run, steps: snapshot.steps, xml: await editor.xml(), name };
    const { draft } = await editor.server.call("save_scenario", body);
    editor.update({ saved: { name, draft } });
  }
}

export class Sides {
  state = { mode: "simulate" };
  past = new SideDiagram();
  draft = new SideDiagram();

  /** `data` is the server's description of the instance. `decision` is the text of a decision's draft. */
  constructor({ server, config }, data, decision) {
    Object.assign(this, { server, data, config: { canEdit: config.canEdit } });
    this.simulation = new Replay(this, { ...data.run, decision });
    this.simulation.opened = `Instance ${data.id}`.slice(0, 200);
  }

  static async open(editor, id) {
    const xml = await editor.xml();
    const data = await editor.server.call("backtest_instance", { xml, instance: id });
    data.draft.xml ??= xml;
    const sides = new Sides(editor, data, data.ofDecision ? xml : undefined);
    await Promise.all([sides.past.load(data.past), sides.simulation.load()]);
    await sides.draft.load({ ...data.draft, passed: sides.simulation.snapshot?.passed ?? [] });
    return sides;
  }

  /** Called once both diagrams are on the page. From then on they move together. */
  shown() {
    const { past, draft } = this;
    past.get("runMarks").showRun(this.data.past);
    this.markDifferences();
    const wanted = [...past.own, ...draft.own].map(({ id }) => id);
    for (const side of [past, draft]) side.frame(wanted);
    if (draft.parting) past.follow(draft);
    past.viewer.on("canvas.viewbox.changed", () => draft.follow(past));
    draft.viewer.on("canvas.viewbox.changed", () => past.follow(draft));
  }

  markDifferences() {
    const was = this.past.findAll(this.data.past.passed);
    const now = this.draft.findAll(this.simulation.snapshot?.passed ?? []);
    this.past.markOwn(was, now);
    this.draft.markOwn(now, was);
  }

  update(changes) {
    Object.assign(this.state, changes);
    this.onUpdate?.();
  }

  xml() {
    return this.data.draft.xml;
  }

  get(service) {
    return this.draft.get(service);
  }

  diagram() {
    return this.draft;
  }

  goTo(id) {
    for (const side of [this.past, this.draft]) side.goTo(id);
  }

  destroy() {
    this.onUpdate = null;
    this.state.mode = "closed";
    this.simulation.pause();
    for (const side of [this.past, this.draft]) side.destroy();
  }
}
