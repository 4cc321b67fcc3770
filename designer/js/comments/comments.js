// The comments of an open draft: their state, and what can be done with them. Components only show this.
// A `Surface` is the canvas or the table that they are about. It has:
//   selected()      what can be commented on now, as {id, drawing, title}, the narrowest first
//   find(element)   the same for an element that is given by its id or drawing, or nothing if it is not there
//   holds(element)  whether the element is selected, or lies in something selected that hides it
//   reveal(element) selects the element and brings it into view
//   narrowed()      is called, if it exists, when the panel has taken some of its room
//   marks           its `Marks`
//   whole           the words for the whole draft
import { toast } from "interlock/toast.js";
import { listed } from "../widgets.jsx";
import { Unsent } from "./unsent.js";

const RETRY_MS = 3000;

export const isUnread = (thread) => thread.comments.some((comment) => comment.unread);

export class Comments {
  /** `active` is the id of the thread that is in front, and `focus` names the field that wants the cursor. */
  state = { threads: null, open: false, showsResolved: false, active: null, focus: null };
  loads = 0;

  constructor(editor, Surface) {
    this.editor = editor;
    this.unsent = new Unsent(editor.config);
    this.surface = new Surface(editor, this);
    editor.on("activity", () => this.load());
    const stop = editor.on("update", () => {
      if (!editor.state.ready || !this.state.threads) return;
      stop();
      // The editor fits the diagram into view once it is ready, and that must come first.
      const query = new URLSearchParams(location.search);
      setTimeout(() => this.followLink(query).catch((error) => this.show({ notice: error.message })));
    });
    this.load();
  }

  get unresolved() {
    return this.state.threads?.filter((thread) => !thread.resolved) ?? [];
  }

  get isShown() {
    return this.state.open && this.editor.state.mode === "design";
  }

  update(changes) {
    this.state = { ...this.state, ...changes };
    this.editor.update({});
  }

  call(action, body) {
    return this.editor.server.call(`comments_${action}`, body);
  }

  async load() {
    clearTimeout(this.retry);
    const number = ++this.loads;
    const answer = await this.editor.server.call("comments").catch((error) => ({ error: error.message }));
    if (number < this.applied) return;
    this.applied = number;
    if (answer.error) this.retry = setTimeout(() => this.load(), RETRY_MS);
    else if (this.unsent.rescue(answer.threads)) {
      toast("What you were answering or editing is gone. Your text is kept as a new comment.", "warning");
    }
    this.update({ error: null, ...answer });
    this.surface.marks.drawSoon();
  }

  show(changes) {
    if (this.editor.state.mode !== "design") this.editor.setMode("design");
    this.update({ open: true, ...changes });
  }

  /** Opens the panel with the cursor in a new comment. */
  compose() {
    this.show({ focus: "new" });
  }

  /** Brings a thread to the front of the panel, which counts as reading it. */
  activate(thread, changes) {
    this.show({ active: thread.id, showsResolved: Boolean(thread.resolved), ...changes });
    this.markSeen(thread);
  }

  markSeen(thread) {
    const comments = thread.comments.filter((it) => it.unread).map((it) => it.id);
    // If this fails, the mention is still shown as unread.
    if (comments.length) this.act("seen", { comments }).catch(() => {});
  }

  /** A mark that stands for several threads opens the next one at each click. */
  activateNext(threads) {
    const current = this.isShown ? threads.findIndex(({ id }) => id === this.state.active) : -1;
    this.activate((current < 0 && threads.find(isUnread)) || threads[(current + 1) % threads.length]);
  }

  async goTo(thread) {
    this.activate(thread);
    if (thread.element && !thread.detached) await this.surface.reveal(thread.element);
  }

  async followLink(query) {
    const [number, id] = [query.get("thread"), query.get("element")];
    const thread = this.state.threads.find((it) => String(it.id) === number);
    if (thread) return this.goTo(thread);
    if (number) {
      const moved = /^[1-9]\d{0,14}$/.test(number) && (await this.call("find", { thread: Number(number) }));
      if (moved?.url) return location.replace(moved.url);
      this.show({ notice: "The thread of this link has been deleted." });
    }
    const element = id && this.surface.find({ id });
    if (element) {
      const about = this.unresolved.find((it) => !it.detached && it.element?.id === element.id);
      await (about && !number ? this.goTo(about) : this.surface.reveal(element));
    } else if (id && !number) {
      this.show({ notice: `This link leads to “${id}”, which has been deleted or has another id now.` });
    }
  }

  linkTo({ element, thread }) {
    const query = new URLSearchParams({ ...(element && { element }), ...(thread && { thread }) });
    return new URL(`${this.editor.server.urls.page}?${query}`, location.href).href.replace(/\?$/, "");
  }

  async act(action, body) {
    const answer = await this.call(action, body);
    await this.load();
    if (answer.unknown?.length) {
      const names = listed(answer.unknown.map((name) => `@${name}`));
      toast(`Not notified: ${names}. Nobody who can see this draft has such a name.`, "warning");
    }
    return answer;
  }

  async start({ text, token, about }) {
    if (about) {
      // The element may be so new that the server does not have it yet.
      await this.editor.flush();
      await this.editor.autosave.send();
    }
    const element = about && (this.surface.find(about) ?? about).id;
    const { thread } = await this.act("post", { text, token, element });
    this.update({ active: thread, showsResolved: false });
  }

  async reply(thread, { text, token }) {
    await this.act("post", { text, token, thread: thread.id });
    this.update({ active: thread.id, showsResolved: false });
    this.markSeen(thread);
  }

  async resolve(thread, resolved) {
    await this.act("resolve", { thread: thread.id, resolved });
    this.update(resolved ? { active: null } : { active: thread.id, showsResolved: false });
    this.markSeen(thread);
  }
}
