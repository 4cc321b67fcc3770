// Sends this tab's edits to the server, which merges them with those of others, and shows the result.
import { toast } from "interlock/toast.js";
import { sameTexts, textsOf } from "../editor/history.js";
import { Backup, newToken } from "./backup.js";

const RETRY_MS = 2000;
const MAX_TOKENS = 1000;

export class Autosave {
  tab = newToken();
  saves = 0;
  /** The save that has no response yet. It is sent again unchanged, since it may have been applied. */
  sent = null;
  /** The server's latest {content, revision}, for as long as the editor does not show it. */
  incoming = null;
  /** The user's answers to clashes, by id. */
  choices = {};

  constructor(editor) {
    const { config } = editor;
    this.editor = editor;
    this.backup = new Backup(config);
    /** The last content that this tab and the server had in common, and its revision if it had one. */
    this.base = { content: textsOf(config.content), revision: config.draft.revision };
    this.typed = config.content.typed;
    this.typedTokens = new Set(this.typed ? [this.typed.token] : []);
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => {
      editor.flush();
      if ((this.unsaved || editor.changing) && !this.backup.kept) event.preventDefault();
    });
  }

  /** Takes over what an earlier visit could not save. Resolves to the content to open the editor with. */
  async recover() {
    const { editor, backup } = this;
    const work = editor.config.canEdit && backup.recovered;
    if (work?.parents) return this.saveAsItIs(work);
    if (!work) {
      this.base.content.xml = await editor.drawable(this.base.content.xml);
      return { ...this.base.content, typed: this.typed };
    }
    if (backup.hasMore)
      toast(
        "This browser also has unsaved work from another tab. Reload once this tab says “Saved”.",
        "danger",
      );
    this.base = work.base;
    this.sent = work.sent && { content: textsOf(work.content), ...work.sent };
    return { ...work.content, typed: work.content.typed ?? this.typed };
  }

  /** Work from an earlier release has no base to merge from. The server keeps it, in a copy if it must. */
  async saveAsItIs({ content, parents, saved }) {
    const body = { ...content, parents, revision: newToken() };
    const answer = saved ? {} : await this.editor.server.call("save", body);
    this.backup.clear();
    location.replace(answer.urls?.page ?? location.href);
    return new Promise(() => {});
  }

  /** The latest revision that this tab has received. */
  get revision() {
    return (this.incoming ?? this.base).revision;
  }

  /** Whether others' edits have arrived that cannot be shown yet. */
  get isBehind() {
    return Boolean(this.incoming);
  }

  get edited() {
    return Boolean(this.sent) || !sameTexts(this.editor.content, this.base.content);
  }

  get unsaved() {
    return this.editor.config.canEdit && (this.edited || this.editor.state.typed !== this.typed);
  }

  backUp() {
    const { content } = this.editor;
    const isLatest = this.sent && sameTexts(this.sent.content, content);
    this.backup.keep({
      content,
      base: this.base,
      sent: isLatest ? { ...this.sent, content: undefined } : this.sent,
    });
  }

  save() {
    if (this.unsaved && this.editor.state.saving === "saved") this.editor.update({ saving: "saving" });
    if (this.unsaved && this.isSending) this.backUp();
    return this.send();
  }

  /** Resolves when nothing waits any more, or the attempt has failed. */
  send() {
    clearTimeout(this.retry);
    const { config, state } = this.editor;
    if (config.canEdit && state.ready && !this.isSending) this.sending = this.drain();
    return this.sending;
  }

  async drain() {
    const { editor } = this;
    this.isSending = true;
    try {
      while (this.unsaved) {
        const clashes = await (editor.state.typed === this.typed ? this.sendEdit() : this.sendTyped());
        if (clashes) return editor.update({ saving: "clash", saveError: null, clashes });
      }
      this.backup.clear();
      editor.update({ saving: editor.changing ? "saving" : "saved", saveError: null, clashes: null });
    } catch (error) {
      const saving = { 0: "offline", 401: "signed-out" }[error.status] ?? "failed";
      editor.update({ saving, saveError: error.message });
      this.retry = setTimeout(() => this.send(), RETRY_MS);
    } finally {
      this.isSending = false;
    }
  }

  async sendTyped() {
    const { typed } = this.editor.state;
    // A request whose response was lost may have stored its text all the same.
    if (typed) this.typedTokens.add(typed.token);
    this.backUp();
    await this.editor.server.call("typed", { typed, replaces: [...this.typedTokens].slice(-MAX_TOKENS) });
    this.typed = typed;
    this.typedTokens = new Set(typed ? [typed.token] : []);
  }

  /** Resolves to the clashes that the user has to settle first, if there are any. */
  async sendEdit() {
    const { editor, base } = this;
    this.sent ??= {
      tab: this.tab,
      number: ++this.saves,
      content: textsOf(editor.content),
      choices: this.choices,
    };
    const { sent } = this;
    const body = { ...sent, base: base.content, revision: base.revision };
    const response = editor.server.call("edit", body);
    this.backUp();
    const answer = await response.catch((error) => {
      if (error.status === 400 || error.status === 413) this.sent = null;
      throw error;
    });
    this.sent = null;
    if (answer.clashes) {
      const isOutdated = !sameTexts(sent.content, editor.content) || sent.choices !== this.choices;
      return isOutdated ? null : answer.clashes;
    }
    const { revision } = answer.draft;
    this.choices = {};
    this.base = { content: sent.content, revision: answer.content ? null : revision };
    this.incoming = answer.content && { content: answer.content, revision };
    editor.acceptSaved(answer);
    await this.catchUp();
  }

  /** `choices` map the ids of clashes to "ours" or "theirs". */
  choose(choices) {
    this.choices = { ...this.choices, ...choices };
    return this.send();
  }

  /** Takes note of what others have saved. */
  receive(incoming) {
    this.incoming = incoming;
    if (this.editor.state.clashes) this.send();
  }

  /** Shows what others have saved, unless that would overwrite an edit. Saving the edit merges the two. */
  async catchUp() {
    const { editor, incoming } = this;
    if (!incoming || incoming === this.undrawable || this.edited) return;
    try {
      await this.show(incoming);
    } catch (error) {
      this.undrawable = incoming;
      editor.update({ failure: `You see it without the latest changes of others. ${error.message}` });
    }
  }

  async show(incoming) {
    const { editor } = this;
    const content = { ...incoming.content, xml: await editor.drawable(incoming.content.xml) };
    await editor.exclusively(async () => {
      if (incoming !== this.incoming || this.edited || editor.pause) return;
      if (!(await editor.draw(content.xml, { unlessBusy: true }))) return;
      [this.base, this.incoming] = [{ content, revision: incoming.revision }, null];
      editor.shown({ ...content, failure: null }, "others");
    });
  }
}
