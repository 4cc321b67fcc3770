// A simulated run. It is a list of steps, which the server plays on the real engine and describes.
const BREATH_MS = 450;
const MARGIN = 60;
const USUAL = ["start", "call", "task", "message", "timer"];

const thisMinute = () => new Date(Math.floor(Date.now() / 60000) * 60000).toISOString();

export class Simulation {
  /** What the server last said, with `steps` and `moves`. */
  scene = null;
  /** The form of each move that is shown, by its key. */
  forms = new Map();
  requests = 0;
  /** What was typed to start the last run, so that the next need not be typed again. */
  startedWith = [];

  constructor(editor) {
    this.editor = editor;
    this.run = { now: editor.config.instance?.now ?? thisMinute(), steps: [], process: "" };
  }

  set(changes) {
    Object.assign(this, changes);
    this.editor.update();
  }

  /** The move that a run takes when all goes well. */
  get usual() {
    return this.scene?.moves.find((move) => USUAL.includes(move.kind));
  }

  /** Plays the run with `changes`, and then a `move`. Resolves to whether that went through. */
  async load(changes = {}, move = undefined) {
    const { editor } = this;
    const [run, request] = [{ ...this.run, ...changes }, ++this.requests];
    this.set({ busy: true });
    try {
      const body = { ...run, move, xml: await editor.xml(), instance: editor.config.instance?.copy };
      const scene = await editor.server.call("simulate", body);
      if (request !== this.requests) return false;
      // Steps that no longer fit are kept until the next move, in case the diagram is mended.
      this.run = { ...run, steps: scene.stopped && !move ? run.steps : scene.steps };
      this.set({ scene, error: null, busy: false });
      return true;
    } catch (error) {
      if (request !== this.requests) return false;
      const failure = { key: move?.key, message: error.message };
      this.set({ error: failure, busy: false, playing: false, ...(!move && { scene: null, run }) });
      return false;
    }
  }

  async take(key, option, typed) {
    if (this.busy) return;
    clearTimeout(this.next);
    if (!this.scene.state) this.startedWith = typed;
    if (!(await this.load({ steps: this.scene.steps }, { key, option, typed }))) return;
    if (this.editor.state.mode !== "simulate") return;
    const duration = this.editor.get("trace").travel(this.scene.flows);
    const next = this.editor.get("elementRegistry").get(this.usual?.element);
    if (this.editor.get("trace").isShown(next)) this.editor.get("canvas").scrollToElement(next, MARGIN);
    if (this.playing) this.next = setTimeout(() => this.step(), duration + BREATH_MS);
  }

  /** Takes the usual move with what its form holds. Playing stops where a person must fill something in. */
  step() {
    const form = this.forms.get(this.usual?.key);
    if (form?.reportValidity()) form.requestSubmit();
    else this.pause();
  }

  play() {
    this.set({ playing: true });
    if (!this.busy) this.step();
  }

  pause() {
    clearTimeout(this.next);
    this.set({ playing: false });
  }

  open(run) {
    this.pause();
    this.editor.get("trace").stop();
    return this.load(run);
  }

  /** Goes back to where `count` steps had been taken. */
  rewind(count) {
    return this.open({ steps: (this.scene ?? this.run).steps.slice(0, count) });
  }
}
