// Tells the server that this tab is open, and what it has selected.
import { request } from "interlock/http.js";

const LOOK_MS = 150;
const SIGN_OF_LIFE_MS = 5000;
const MAX_SELECTION = 100;

export class Presence {
  reportedAt = 0;

  constructor(editor) {
    this.editor = editor;
    this.tab = editor.autosave.tab;
  }

  async run() {
    addEventListener("pagehide", () => this.leave());
    for (;;) {
      const selection = this.editor.selection().slice(0, MAX_SELECTION);
      const isNews = this.editor.state.people.length > 0 && String(selection) !== this.reported;
      if (isNews || Date.now() - this.reportedAt > SIGN_OF_LIFE_MS) {
        [this.reported, this.reportedAt] = [String(selection), Date.now()];
        await this.editor.server.tryCall("presence", { tab: this.tab, selection });
      }
      await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
    }
  }

  leave() {
    const json = { tab: this.tab, closing: true };
    request(this.editor.server.urls.presence, { json, keepalive: true }).catch(() => {});
  }
}
