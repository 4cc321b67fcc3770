// Saves the draft automatically. The browser keeps unsaved work, and sends it on the next visit.
const RETRY_MS = 2000;

const token = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");
const prefixOf = (config) => `interlock:${config.user}:${config.draft.key}:`;

/** Returns what an earlier visit could not save, if there is any. */
export function unsavedWork(config) {
  const key = Object.keys(localStorage).find((name) => name.startsWith(prefixOf(config)));
  const work = key && { key, ...JSON.parse(localStorage.getItem(key)) };
  // What was saved during a reload matters only if this page was made before that save arrived.
  if (!work?.saved || work.parents.slice(0, -1).includes(config.draft.revision)) return work;
  localStorage.removeItem(key);
  return unsavedWork(config);
}

export class Autosave {
  constructor(editor, recovered) {
    this.editor = editor;
    this.key = recovered?.key ?? prefixOf(editor.config) + token();
    // The last confirmed revision and all sent since, so that a lost response does not cause a conflict.
    this.parents = recovered?.parents ?? [editor.config.draft.revision];
    this.waiting = null;
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => {
      this.leaving = true;
      editor.flush();
      if (this.waiting && !this.backedUp) event.preventDefault();
    });
  }

  get revision() {
    return this.parents[0];
  }

  save(content) {
    this.waiting = content;
    this.backUp();
    if (this.editor.state.saving === "saved") this.editor.update({ saving: "saving" });
    return this.send();
  }

  backUp(saved = false) {
    try {
      localStorage.setItem(this.key, JSON.stringify({ content: this.waiting, parents: this.parents, saved }));
      this.backedUp = true;
    } catch {
      this.backedUp = false;
    }
  }

  /** Resolves when nothing waits any more, or the attempt has failed. */
  send() {
    clearTimeout(this.retry);
    this.sending ??= this.drain().finally(() => {
      this.sending = null;
    });
    return this.sending;
  }

  async drain() {
    try {
      while (this.waiting) await this.sendOnce();
      this.editor.update({ saving: this.editor.pause ? "saving" : "saved", saveError: null });
    } catch (error) {
      const saving = { 0: "offline", 401: "signed-out" }[error.status] ?? "failed";
      this.editor.update({ saving, saveError: error.message });
      this.retry = setTimeout(() => this.send(), RETRY_MS);
    }
  }

  async sendOnce() {
    const content = this.waiting;
    if (content !== this.sent) this.parents.push(token());
    this.sent = content;
    this.backUp();
    const revision = this.parents.at(-1);
    const answer = await this.editor.server.call("save", { ...content, revision, parents: this.parents });
    if (this.leaving && !answer.conflict) this.backUp(this.waiting === content);
    else localStorage.removeItem(this.key);
    this.parents = [revision];
    this.editor.acceptSaved(answer);
    if (answer.conflict) this.key = prefixOf(this.editor.config) + token();
    if (this.waiting === content) this.waiting = null;
  }
}
