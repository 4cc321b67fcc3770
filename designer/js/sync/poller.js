// Asks the server what others have changed, and who is here. Under ASGI, the response waits for news.
const PAUSE_MS = { waited: 20, together: 200, alone: 600, failed: 2000, hidden: 5000 };
/** A draft's status also depends on other drafts and on versions, which the server's stamp does not cover. */
const REFRESH_MS = 5000;
const TIMEOUT_MS = 20000;

export class Poller {
  refreshedAt = 0;

  constructor(editor) {
    this.editor = editor;
    this.activity = editor.config.draft.activity;
  }

  async run() {
    const { editor } = this;
    for (const type of ["online", "visibilitychange"]) addEventListener(type, () => this.wake?.());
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
    if (this.waits && !this.editor.autosave.isBehind) return PAUSE_MS.waited;
    return this.people?.length ? PAUSE_MS.together : PAUSE_MS.alone;
  }

  async poll() {
    const { editor } = this;
    const { autosave } = editor;
    const isDue = Date.now() - this.refreshedAt > REFRESH_MS;
    const { base, revision, tab } = autosave;
    // Tabs in the background must not hold the few connections that a browser has to a server.
    const wait = !document.hidden && !autosave.isBehind;
    const body = { tab, revision, stamp: isDue ? null : this.stamp, wait };
    const answer = await editor.server.call("poll", body, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (answer.draft) this.refreshedAt = Date.now();
    this.waits = answer.waits;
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
}
