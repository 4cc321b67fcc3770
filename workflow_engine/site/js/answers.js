// Keeps a form in step with its answers. The server knows what follows from them, and answers with the form.
import { Idiomorph } from "idiomorph";
import "interlock/answers/files.js";
import "interlock/answers/rows.js";
import "interlock/answers/users.js";
import { confirmAction } from "interlock/dialog.js";
import { el, on } from "interlock/dom.js";
import { request } from "interlock/http.js";
import { toast } from "interlock/toast.js";

const TYPING_MS = 300;
const LONGEST_PRESS_MS = 600;
const RETRY_MS = 5000;
const MAX_PLAIN_ENTRIES = 500;
const MAX_KEEPALIVE = 60000;
const FAULT = "[aria-invalid=true], [data-invalid]";
const followers = new WeakMap();

/** What the container's controls would post, as lists of texts by name. */
export function entriesOf(container) {
  const entries = {};
  for (const control of container.querySelectorAll(":is(input, select, textarea)[name]:enabled")) {
    if (control.type === "file" || (/checkbox|radio/.test(control.type) && !control.checked)) continue;
    const chosen = control.selectedOptions ? [...control.selectedOptions] : [control];
    entries[control.name] = [...(entries[control.name] ?? []), ...chosen.map(({ value }) => value)];
  }
  return entries;
}

/** The entries of a form that a script sends, with the button that was pressed. */
export function sentFrom(container) {
  const follower = followers.get(container);
  const { name, value } = follower.submitter ?? {};
  follower.answered = follower.edits += 1; // an answer that is under way is out of date
  clearTimeout(follower.timer);
  return { ...entriesOf(container), ...(name && { [name]: [value] }) };
}

/** Puts the server's form in the container. What is being typed stays, and with `keep` so does every value. */
export function show(container, html, keep = false) {
  const next = el("template");
  next.innerHTML = html;
  for (const part of next.content.querySelectorAll("[data-elsewhere]"))
    document.getElementById(part.id).replaceWith(part);
  Idiomorph.morph(container, next.content, {
    morphStyle: "innerHTML",
    ignoreActiveValue: document.activeElement?.matches("input:not([type=radio], [type=checkbox]), textarea"),
    callbacks: {
      // A date that is half typed has no value, and would be wiped. A project's own widgets are left to it.
      beforeNodeMorphed: (old, fresh) => !old.validity?.badInput && !fresh.hasAttribute?.("data-unchanged"),
      beforeNodeRemoved: (old) => !old.hasAttribute?.("data-local"),
      beforeAttributeUpdated(name, element, change) {
        if (name === "open") return change !== "remove";
        return !(keep && ["value", "checked", "selected"].includes(name) && element.type !== "hidden");
      },
    },
  });
  container.dispatchEvent(new CustomEvent("answers:shown", { bubbles: true }));
}

export function focusFault(container) {
  const fault = container.querySelector(FAULT) ?? container.querySelector("[role=alert]");
  fault?.focus({ preventScroll: true });
  fault?.scrollIntoView({ block: "center" });
  return fault;
}

// Nothing may move between a press and its click.
let pressing;
addEventListener("pointerdown", () => {
  pressing = new Promise((resolve) => {
    setTimeout(resolve, LONGEST_PRESS_MS);
    addEventListener("click", () => setTimeout(resolve), { once: true, capture: true });
  });
});

/** One question is under way at a time, and an answer is shown only if nothing has changed since. */
class Follower {
  edits = 0;
  answered = 0;

  constructor(container, ask) {
    Object.assign(this, { container, ask });
  }

  edited(delay) {
    this.edits += 1;
    this.schedule(delay);
  }

  schedule(delay) {
    clearTimeout(this.timer);
    if (this.edits !== this.answered) this.timer = setTimeout(() => this.follow(), delay);
  }

  async follow(more = {}) {
    if (this.asking || this.isSending || !this.container.isConnected) return;
    const { container, edits } = this;
    const focus = container.contains(document.activeElement) ? (document.activeElement.name ?? "") : "";
    let delay = 0;
    try {
      this.asking = this.ask({ ...entriesOf(container), focus: [focus], ...more });
      const html = await this.asking;
      await pressing;
      this.answered = Math.max(this.answered, edits);
      this.typedIn = focus;
      if (edits === this.edits && !this.isSending) show(container, html);
    } catch (error) {
      delay = RETRY_MS;
      if (error.status >= 400 && error.status < 500) this.answered = edits;
      const status = container.querySelector("#draft-status");
      if (status) status.textContent = `Not saved. ${error.message}`;
    }
    this.asking = null;
    this.schedule(delay);
  }

  async discard() {
    const message = "Your unsent answers are deleted, on every device.";
    if (
      !(await confirmAction({ title: "Discard the draft?", message, action: "Discard", destructive: true }))
    )
      return;
    clearTimeout(this.timer);
    await this.asking?.catch(() => {});
    await pressing;
    await this.follow({ discard: ["yes"] });
    this.container.querySelector("input:not([type=hidden]), select, textarea")?.focus();
  }
}

/** Follows the form in the container. `ask` takes its entries, and resolves to the form's markup. */
export function attach(container, ask) {
  container.dataset.answers ??= "";
  followers.set(container, new Follower(container, ask));
}

/** Asks again because the form itself has changed. What is typed meanwhile stays. */
export const refresh = (container) => followers.get(container).edited(0);

function followerOf(element) {
  const container = element?.closest?.("[data-answers]");
  if (container?.dataset.answers && !followers.has(container)) {
    attach(container, (entries) => {
      const body = new URLSearchParams({ entries: JSON.stringify(entries) });
      const keepalive = document.hidden && String(body).length < MAX_KEEPALIVE;
      return request(container.dataset.answers, { body, keepalive });
    });
  }
  return followers.get(container);
}

const followerIn = (form) => form.matches("form") && followerOf(form.querySelector("[data-answers]"));

on("input", "[data-answers]", (container, { target }) => {
  const isTyped = target.matches("textarea, input:not([type=radio], [type=checkbox])");
  if (target.type !== "file") followerOf(container)?.edited(isTyped ? TYPING_MS : 0);
});

// A fault is told once the person has left the field. The wait lets a click land before anything moves.
on("focusout", "[data-answers]", (container, { target }) => {
  const follower = followerOf(container);
  if (target.name && follower?.typedIn === target.name) follower.edited(TYPING_MS);
});

on("click", "[data-discard]", (button) => followerOf(button).discard());

// Leaving must not wait for the pause in typing, nor for an earlier answer.
document.addEventListener("visibilitychange", () => {
  for (const container of document.hidden ? document.querySelectorAll("[data-answers]:has(#draft)") : []) {
    const follower = followerOf(container);
    if (follower.edits !== follower.answered && !follower.isSending)
      follower.ask(entriesOf(container)).catch(() => {});
  }
});

// A browser posts a half-typed date as if it were empty.
const holdBack = (event) => {
  const follower = followerIn(event.target);
  if (follower) follower.submitter = event.submitter;
  const half = [...event.target.querySelectorAll("[data-answers] input")].find((it) => it.validity.badInput);
  if (half) half.reportValidity();
  else if (event.target.querySelector("[data-uploading]"))
    toast("A file is still on its way. Try again in a moment.", "warning");
  else return;
  event.preventDefault();
  event.stopImmediatePropagation();
};
addEventListener("submit", holdBack, { capture: true });

document.addEventListener("htmx:configRequest", ({ detail: { elt, formData } }) => {
  if (!followerIn(elt) || [...formData.keys()].length < MAX_PLAIN_ENTRIES) return;
  const entries = entriesOf(elt.querySelector("[data-answers]"));
  for (const name of Object.keys(entries)) formData.delete(name);
  formData.set("entries", JSON.stringify(entries));
});

document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  const follower = followerIn(elt);
  if (!follower) return;
  follower.isSending = true;
  follower.sent = follower.edits += 1;
  xhr.addEventListener("loadend", () => {
    follower.isSending = xhr.status === 204;
    follower.schedule(TYPING_MS);
  });
});

// A refused form comes back with its faults.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const follower = detail.shouldSwap && followers.get(detail.target);
  if (!follower) return;
  detail.shouldSwap = false;
  show(detail.target, detail.serverResponse, follower.edits !== follower.sent);
  if (follower.edits === follower.sent) follower.answered = follower.edits;
  focusFault(detail.target);
});
