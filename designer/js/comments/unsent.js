// What has been typed and not yet posted. The browser keeps it, also across a reload.
// A field is named "new", "reply:THREAD" or "edit:COMMENT", and holds {text, token} and for "new" `about`.

const token = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");

export class Unsent {
  fields = new Map();

  constructor({ user, draft }) {
    this.prefix = `interlock-comment:${user}:${draft.key}:`;
    for (const key of Object.keys(localStorage).filter((name) => name.startsWith(this.prefix)))
      this.fields.set(key.slice(this.prefix.length), JSON.parse(localStorage.getItem(key)));
    addEventListener("beforeunload", (event) => {
      if (this.onlyHere && this.fields.size) event.preventDefault();
    });
  }

  get(field) {
    return this.fields.get(field);
  }

  /** The token changes with the text, so the server knows a repeat from a new comment. */
  set(field, changes) {
    const value = { ...this.get(field), ...changes, token: token() };
    this.fields.set(field, value);
    try {
      localStorage.setItem(this.prefix + field, JSON.stringify(value));
    } catch {
      this.onlyHere = true;
    }
  }

  delete(field) {
    this.fields.delete(field);
    localStorage.removeItem(this.prefix + field);
  }

  isIn(thread) {
    return this.fields.has(`reply:${thread.id}`) || thread.comments.some(({ id }) => this.get(`edit:${id}`));
  }

  /** Moves text whose thread or comment is gone into the new comment. Returns whether there was any. */
  rescue(threads) {
    const editable = threads.flatMap(({ comments }) => comments.filter(({ parts }) => parts.length));
    const known = new Set([
      ...threads.map(({ id }) => `reply:${id}`),
      ...editable.map(({ id }) => `edit:${id}`),
    ]);
    const lost = [...this.fields].filter(([field]) => field !== "new" && !known.has(field));
    for (const [field, { text }] of lost) {
      this.set("new", { text: [this.get("new")?.text, text].filter(Boolean).join("\n\n") });
      this.delete(field);
    }
    return lost.length > 0;
  }
}
