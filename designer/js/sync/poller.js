// Asks the server what others have changed and who is here, and tells it what this tab has selected.
import { request } from "interlock/http.js";

const PAUSE_MS = { together: 150, alone: 600, failed: 2000, hidden: 5000 };
const REPORT_MS = 5000;
const TIMEOUT_MS = 15000;
const MAX_SELECTION = 100;

export class Poller {
  reportedAt = 0;

  constructor(editor) {
    this.editor = editor;
    this.activity = editor.config.draft.activity;
  }

  async run() {
    const { editor } = this;
    for (const type of ["online", "visibilitychange"]) addEventListener(type, () => this.wake?.());
    addEventListener("pagehide", () => this.leave());
    for (;;) {
      const failure = await this.poll().then(
        () => null,
        (error) => error,
      );
      if (Boolean(failure) !== Boolean(editor.state.disconnected)) this.connectionChanged(failure);
      await editor.autosave.catchUp();
      await new Promise((resolve) => {
        this.wake = resolve;
        setTimeout(resolve, this.pause());
      });
    }
  }

  pause() {
    if (document.hidden) return PAUSE_MS.hidden;
    if (this.editor.state.disconnected) return PAUSE_MS.failed;
    return this.people?.length ? PAUSE_MS.together : PAUSE_MS.alone;
  }

  async poll() {
    const { editor } = this;
    const { autosave } = editor;
    const selection = editor.selection().slice(0, MAX_SELECTION);
    const isDue = Date.now() - this.reportedAt > REPORT_MS;
    const reports = isDue || String(selection) !== String(this.selection);
    const { base, revision, tab } = autosave;
    const body = { tab, revision, stamp: isDue ? null : this.stamp, selection: reports ? selection : null };
    const answer = await editor.server.call("poll", body, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (reports) this.selection = selection;
    if (isDue) this.reportedAt = Date.now();
    this.showPeople(answer.people);
    // A save that has been answered meanwhile knows better.
    if (base !== autosave.base) return;
    this.stamp = answer.stamp;
    if (answer.draft) editor.acceptSaved(answer);
    if (answer.content) autosave.receive({ content: answer.content, revision: answer.draft.revision });
    if (answer.activity !== this.activity) editor.emit("activity");
    this.activity = answer.activity;
  }

  showPeople(people) {
    if (JSON.stringify(people) === JSON.stringify(this.people)) return;
    this.people = people;
    this.editor.update({ people: people.filter(({ user }) => user !== this.editor.config.user) });
    this.editor.emit("people");
  }

  connectionChanged(failure) {
    this.editor.update({ disconnected: failure });
    if (failure) return this.showPeople([]);
    this.editor.autosave.send();
    this.editor.emit("connected");
  }

  leave() {
    const json = { tab: this.editor.autosave.tab, closing: true };
    this.reportedAt = 0; // The browser may bring the page back from its cache.
    request(this.editor.server.urls.poll, { json, keepalive: true }).catch(() => {});
  }
}
