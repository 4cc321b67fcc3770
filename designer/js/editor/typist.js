// Commits typing after a pause, so that a word is one step to undo. The editor's `flush` does not wait for it.
const PAUSE_MS = 400;

export class Typist {
  timer = null;

  constructor(editor, commit) {
    Object.assign(this, { editor, commit });
  }

  start = () => {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.finish, PAUSE_MS);
    this.editor.typists.add(this);
  };

  finish = () => {
    if (!this.timer) return;
    this.cancel();
    this.commit();
  };

  cancel() {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = null;
    this.editor.typists.delete(this);
  }
}
