// The mark that stands for some threads, on the canvas or in a table.
import { el, icon } from "interlock/dom.js";
import { counted } from "../widgets.jsx";
import { isUnread } from "./comments.js";

export const MARK = { width: 30, height: 18 };

export function mark(threads, title, onclick) {
  const label = `${counted(threads.length, "open thread")} on ${title}`;
  const attributes = { type: "button", title: label, "aria-label": label };
  // The canvas and the table would take a press for the start of a drag.
  const keep = (event) => event.stopPropagation();
  const click = (event) => {
    keep(event);
    onclick();
  };
  const mentioned = threads.some(isUnread);
  return el(
    "button",
    {
      ...attributes,
      class: mentioned ? "comment-mark unread" : "comment-mark",
      onclick: click,
      onmousedown: keep,
      ondblclick: keep,
    },
    icon(mentioned ? "at-sign" : "message-square"),
    String(threads.length),
  );
}

/** Returns a function that has `work` done once before the next frame, however often it is called. */
export function beforeNextFrame(work) {
  let frame;
  return () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(work);
  };
}
