// The state of an open draft, and how it is saved, checked and published. A subclass adds a `modeler` and:
//   importDraft()       draws the draft, and resolves to the import's `warnings` and changes to the state
//   mark(answer)        shows what a check has found
//   restore(url)        replaces the draft with a published version
//   can(direction), step(direction)    undo and redo
import { Autosave, unsavedWork } from "./autosave.js";
import { Server } from "./server.js";

const PAUSE_MS = 300;

export class DraftEditor {
  listeners = new Set();

  constructor(config) {
    this.config = config;
    this.server = new Server(config.urls);
    const recovered = config.canEdit && unsavedWork(config);
    this.autosave = new Autosave(this, recovered || undefined);
    this.recovered = Boolean(recovered);
    const content = { ...config.content, ...recovered?.content };
    this.state = { ...content, draft: config.draft, mode: "design", saving: "saved" };
  }

  async open() {
    try {
      const { warnings, ...changes } = await this.importDraft();
      const unread = warnings.map(({ message }) => message).filter((text) => text.startsWith("unparsable"));
      this.update({ ...changes, ready: true, unread });
    } catch (error) {
      return this.update({ failure: error.message });
    }
    if (this.recovered) this.store();
    this.opened();
  }

  opened() {
    this.check();
  }

  setMode(mode) {
    this.flush();
    this.update({ mode });
  }

  /** Events: "update" (any state), "document" (the XML changed), "flush". Returns an unsubscriber. */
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

  /** Takes over the draft as the server has saved it. After a conflict it is a new draft, with new URLs. */
  acceptSaved({ draft, urls, conflict }) {
    this.config.draft = draft;
    if (conflict) {
      Object.assign(this.server.urls, urls);
      history.replaceState(null, "", urls.page);
    }
    document.title = `${draft.name} · Interlock`;
    this.update({ draft, ...(conflict && { conflict }) });
  }

  edited() {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.flush(), PAUSE_MS);
    this.update(this.state.saving === "saved" ? { saving: "saving" } : {});
  }

  /** Resolves to the current XML, including what is still being typed. */
  async xml() {
    await this.flush();
    return this.state.xml;
  }

  async flush() {
    this.emit("flush");
    if (this.pause) {
      clearTimeout(this.pause);
      this.pause = null;
      this.writing = this.modeler.saveXML({ format: true }).then(({ xml }) => this.changed(xml));
    }
    await this.writing;
  }

  changed(xml, origin) {
    this.store({ xml });
    this.emit("document", origin);
    this.check();
  }

  /** Changes and saves any of `xml`, `yaml` (the text that last matched it) and `typed` (unapplied YAML). */
  store(changes) {
    this.update(changes);
    const { xml, yaml, typed } = this.state;
    return this.config.canEdit && this.autosave.save({ xml, yaml, typed });
  }

  /** Asks what publishing would do. Edits are saved first, because saving may reveal a conflict. */
  async review() {
    const xml = await this.xml();
    await this.autosave.send();
    return this.server.call("review", { xml, revision: this.autosave.revision });
  }

  async publish(options) {
    // Saving what has not changed would put an old tab's draft over a newer one.
    const stored = this.autosave.sent ?? this.config.content;
    await (stored.xml === this.state.xml ? this.autosave.send() : this.store());
    if (this.state.saving !== "saved") throw new Error(this.state.saveError);
    this.acceptSaved(await this.server.call("publish", { revision: this.autosave.revision, ...options }));
  }

  async check() {
    if (this.checking) return;
    const { xml } = this.state;
    this.checking = true;
    const answer = await this.server.tryCall("check", { xml });
    this.checking = false;
    if (xml !== this.state.xml) return this.check();
    clearTimeout(this.recheck);
    if (answer) this.mark(answer);
    else this.recheck = setTimeout(() => this.check(), 3000);
    this.update({ problems: answer?.problems ?? this.state.problems, unchecked: !answer });
  }
}
