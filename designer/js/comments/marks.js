// The marks that stand for open threads, on the canvas or in a table.
import { el, icon } from "interlock/dom.js";
import { counted } from "../widgets.jsx";
import { isUnread } from "./comments.js";

export const MARK = { width: 30, height: 18 };
/** Marks move with their elements meanwhile, so an edit need not wait for them. */
const AFTER_EDIT_MS = 200;

function mark(threads, title, open) {
  const label = `${counted(threads.length, "open thread")} on ${title}`;
  const mentioned = threads.some(isUnread);
  // The canvas and the table would take a press for the start of a drag.
  const keep = (event) => event.stopPropagation();
  const onclick = (event) => {
    keep(event);
    open();
  };
  const attributes = { type: "button", title: label, "aria-label": label };
  const listeners = { onclick, onmousedown: keep, ondblclick: keep };
  return el(
    "button",
    { ...attributes, ...listeners, class: mentioned ? "comment-mark unread" : "comment-mark" },
    icon(mentioned ? "at-sign" : "message-square"),
    String(threads.length),
  );
}

export class Marks {
  shown = new Map();

  /**
   * `wanted(threads)` lists the marks as {id, title, threads, place, put}. `put(html)` puts one at its `place`, and
   * may return a function that takes it away.
   */
  constructor(comments, wanted) {
    Object.assign(this, { comments, wanted });
  }

  get areInPlace() {
    return [...this.shown.values()].every(({ html }) => html.isConnected);
  }

  drawSoon() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  drawAfterEdit() {
    this.timer ??= setTimeout(() => {
      this.timer = null;
      this.drawSoon();
    }, AFTER_EDIT_MS);
  }

  /** A mark that has not changed is left alone, since it may have the focus or be half clicked. */
  draw() {
    const { comments, shown } = this;
    const open = comments.unresolved.filter((thread) => thread.element && !thread.detached);
    const wanted = new Map((open.length ? this.wanted(open) : []).map((it) => [JSON.stringify(it), it]));
    for (const [key, { html, remove }] of shown) {
      if (wanted.has(key) && html.isConnected) continue;
      remove?.();
      html.remove();
      shown.delete(key);
    }
    for (const [key, { id, title, threads, put }] of wanted) {
      if (shown.has(key)) continue;
      const html = mark(threads, title, () => {
        comments.activateNext(threads);
        comments.surface.reveal({ id });
      });
      shown.set(key, { html, remove: put(html) });
    }
  }
}

/** The mark shrinks with the diagram, or it would cover more than the place that was found for it. */
export function overlay(overlays, element, position, html) {
  const id = overlays.add(element, "comments", { position, html, scale: true });
  return () => overlays.remove(id);
}
