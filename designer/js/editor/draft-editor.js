// The state of an open draft, and how it is edited, saved, checked and published. A subclass adds a
// `modeler`, lets this class `follow` its commands, and has:
//   importDraft()        draws the draft, and resolves to the import's `warnings` and changes to the state
//   redraw(xml, options) shows another text of the file. With `unlessBusy`, it resolves to false instead if
//                        that would overwrite what the user is typing or dragging
//   selection()          the ids of the selected elements
//   reveal(id)           goes to an element that someone else has selected
//   mark(answer)         shows what a check has found
//   restore(content)     replaces the draft with the texts of a published version
import { toast } from "interlock/toast.js";
import { Autosave } from "../sync/autosave.js";
import { Poller } from "../sync/poller.js";
import { Presence } from "../sync/presence.js";
import { History, sameContent } from "./history.js";
import { Server } from "./server.js";

/** Writing a large file takes a while, so it waits until the edit is painted. A hidden tab paints nothing. */
const CAPTURE_MS = { painted: 10, hidden: 300 };
/** A check waits for a lull. In company, it also lets the edit reach the others first. */
const CHECK_MS = { alone: 250, company: 700, others: 2500, longest: 8000, failed: 3000 };

export class DraftEditor {
  listeners = new Set();
  history = new History(this);
  /** The fields that hold typing which has not reached the model yet. */
  typists = new Set();
  /** How many edits have begun, and are not in `content` yet. */
  changing = 0;
  turn = Promise.resolve();
  lulls = {};

  constructor(config) {
    this.config = config;
    this.server = new Server(config.urls);
    this.autosave = new Autosave(this);
    this.state = { ...config.content, draft: config.draft, mode: "design", saving: "saved", people: [] };
    for (const type of ["keydown", "keyup"])
      addEventListener(type, ({ repeat }) => (this.keyIsHeld = repeat), true);
  }

  async open() {
    try {
      this.update(await this.autosave.recover());
      const { warnings, ...changes } = await this.importDraft();
      const unread = warnings.map(({ message }) => message).filter((text) => text.startsWith("unparsable"));
      this.update({ ...changes, ready: true, unread });
    } catch (error) {
      return this.update({ failure: error.message });
    }
    this.autosave.save();
    if (this.server.urls.poll) for (const Task of [Poller, Presence]) new Task(this).run();
    this.opened();
  }

  opened() {
    this.check();
  }

  /** Resolves to the file with whatever the modeler needs to draw it. */
  async drawable(xml) {
    return xml;
  }

  setMode(mode) {
    this.flush();
    this.update({ mode });
  }

  /**
   * Events: "update" (any state), "document" (the content changed), "people" (who is here, or what they have
   * selected), "activity" (comments or approvals), "connected" (the server is back). Returns an unsubscriber.
   */
  on(type, listener) {
    const entry = { type, listener };
    this.listeners.add(entry);
    return () => this.listeners.delete(entry);
  }

  emit(type, detail) {
    for (const entry of [...this.listeners]) if (entry.type === type) entry.listener(detail);
  }

  update(changes) {
    this.state = { ...this.state, ...changes };
    this.emit("update");
  }

  get content() {
    const { xml, yaml, typed } = this.state;
    return { xml, yaml, typed };
  }

  /** Takes over the draft's name and status from the server. */
  acceptSaved({ draft }) {
    if (JSON.stringify(draft) === JSON.stringify(this.state.draft)) return;
    document.title = `${draft.name} · Interlock`;
    this.update({ draft });
  }

  /** Makes each command of a modeler one step to undo. The commands of a key that is held down are one. */
  follow(modeler) {
    const stack = modeler.get("commandStack");
    const execute = stack.execute.bind(stack);
    stack.execute = (...command) => {
      if (!this.keyIsHeld) this.capture();
      execute(...command);
    };
    modeler.on("commandStack.changed", ({ trigger }) => void (trigger === "execute" && this.afterCommand()));
  }

  afterCommand() {
    if (!this.pause) this.beginEdit();
    const captureAfter = (delay) => {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => this.capture(), delay);
    };
    captureAfter(CAPTURE_MS.hidden);
    requestAnimationFrame(() => setTimeout(() => this.pause && captureAfter(CAPTURE_MS.painted)));
    this.update();
  }

  /** Writes the modeler's latest command to `content`. */
  capture() {
    if (this.pause) {
      clearTimeout(this.pause);
      this.pause = null;
      this.writing = this.modeler.saveXML({ format: true }).then(({ xml }) => {
        this.commit({ xml });
        this.endEdit();
      });
    }
    return this.writing;
  }

  /** Resolves when `content` has everything that the user has entered. */
  async flush() {
    for (const typist of [...this.typists]) typist.finish();
    await this.capture();
    await this.turn;
  }

  get isTyping() {
    return this.typists.size > 0;
  }

  async xml() {
    await this.flush();
    return this.state.xml;
  }

  /** Runs one replacement of the content at a time. */
  exclusively(work) {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  /** Runs an edit that takes a while. Until it is done, the draft does not count as saved. */
  async edit(work) {
    this.beginEdit();
    try {
      return await this.exclusively(work);
    } finally {
      this.endEdit();
    }
  }

  beginEdit() {
    this.changing++;
    this.update(this.state.saving === "saved" ? { saving: "saving" } : {});
  }

  endEdit() {
    this.changing--;
    this.autosave.save();
  }

  /** Changes any part of the content, as one step to undo. */
  replace(changes, options) {
    return this.edit(async () => {
      await this.capture();
      await this.draw(changes.xml ?? this.state.xml);
      this.commit(changes, options);
    });
  }

  /** Replaces the file with what `write` makes of it. It starts again if the file changes meanwhile. */
  rewrite(write) {
    return this.edit(async () => {
      let [source, xml] = [];
      while (source !== this.state.xml) {
        source = this.state.xml;
        xml = await write(source);
        await this.capture();
      }
      await this.draw(xml);
      this.commit({ xml });
    });
  }

  async draw(xml, options = {}) {
    return xml === this.state.xml || this.redraw(xml, options);
  }

  /** Records changes that the modeler shows already. `origin` is passed on with the event "document". */
  commit(changes, { origin, amend } = {}) {
    const [before, after] = [this.content, { ...this.content, ...changes }];
    if (sameContent(before, after)) return;
    this.history.record(before, after, { amend });
    this.shown(after, origin);
  }

  shown(content, origin) {
    const isRedrawn = content.xml !== this.state.xml;
    this.update(content);
    this.emit("document", origin);
    if (isRedrawn) this.checkAfter(origin);
    this.autosave.save();
  }

  get isEditable() {
    return Boolean(this.state.ready && this.state.mode === "design" && this.config.canEdit);
  }

  can(direction) {
    const isPending = Boolean(this.pause) || this.isTyping;
    return this.isEditable && (isPending ? direction === "undo" : this.history.has(direction));
  }

  /** Undoes or redoes. */
  async step(direction) {
    await this.flush();
    try {
      if (this.isEditable) await this.edit(() => this.history.step(direction));
    } catch (error) {
      toast(`This cannot be taken back now, because others have edited since. ${error.message}`, "warning");
    }
  }

  /** Resolves when the server has all of this tab's edits, and this tab shows those that saving brought in. */
  async settle() {
    await this.flush();
    await this.autosave.send();
    if (this.autosave.edited)
      throw new Error(
        this.state.saveError ?? "Your edits clash with someone else’s. Choose what to keep first.",
      );
    await this.autosave.catchUp();
  }

  /** Asks what publishing would do. */
  async review() {
    await this.settle();
    return this.server.call("review", { xml: this.state.xml, revision: this.autosave.base.revision });
  }

  async publish(options) {
    this.acceptSaved(
      await this.server.call("publish", { revision: this.autosave.base.revision, ...options }),
    );
  }

  checkAfter(origin) {
    const whose = origin === "others" ? origin : this.state.people.length ? "company" : "alone";
    clearTimeout(this.lulls[whose]);
    // All the other tabs have received the same edit, and should not ask at the same moment.
    const spread = whose === "others" ? 1 + Math.random() : 1;
    this.lulls[whose] = setTimeout(() => this.check(), CHECK_MS[whose] * spread);
    this.checkSoon(CHECK_MS.longest * spread);
  }

  checkSoon(delay) {
    const due = performance.now() + delay;
    if (this.nextCheck && this.nextCheck.due <= due) return;
    clearTimeout(this.nextCheck?.timer);
    this.nextCheck = { due, timer: setTimeout(() => this.check(), delay) };
  }

  async check() {
    clearTimeout(this.nextCheck?.timer);
    for (const timer of Object.values(this.lulls)) clearTimeout(timer);
    this.nextCheck = null;
    if (this.checking) return this.checkSoon(CHECK_MS.alone);
    const { xml } = this.state;
    this.checking = true;
    const answer = await this.server.tryCall("check", { xml });
    this.checking = false;
    if (answer) this.mark(answer);
    else this.checkSoon(CHECK_MS.failed);
    const isNews = answer && JSON.stringify(answer.problems) !== JSON.stringify(this.state.problems);
    this.update({ ...(isNews && { problems: answer.problems }), unchecked: !answer });
  }
}
