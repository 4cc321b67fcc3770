// Joins htmx, on the pages that load it, to the CSRF token, form keys, our toasts and our confirmation dialog.
import { confirmAction } from "interlock/dialog.js";
import { el } from "interlock/dom.js";
import { KEY_FIELD, KEY_HEADER, Post } from "interlock/form-keys.js";
import { csrfToken, parseBody, RequestError, UNREACHABLE } from "interlock/http.js";
import { toast } from "interlock/toast.js";

const MAX_REASON = 10000;

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
});

/** The same post within this time of its answer is taken for an accidental repeat. */
const REPEAT_MS = 500;
// Kept apart from the buttons, which a live update may replace between two clicks.
let last = {};

document.addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig } }) => {
  const { verb, path, formData } = requestConfig;
  if (verb !== "post") return;
  const content = String(new URLSearchParams(formData));
  const post = new Post(last.path === path ? last.post : undefined, last.content === content ? REPEAT_MS : 0);
  last = { path, content, post };
  xhr.setRequestHeader(KEY_HEADER, formData.get(KEY_FIELD) ?? post.key);
  // Before "load", on which htmx sends a click that it has queued.
  xhr.addEventListener("readystatechange", () => post.answered(xhr.status));
});

/** A toast would stand behind a dialog's backdrop, so a dialog shows its own refusals. */
function refuse(source, message) {
  const body = source.closest("dialog[open]")?.querySelector(".dialog-body");
  if (!body) return toast(message, "danger");
  body.querySelector("[data-refusal]")?.remove();
  body.append(el("p", { class: "notice tone-danger", role: "alert", "data-refusal": true }, message));
}

document.addEventListener("htmx:responseError", ({ target, detail: { xhr } }) => {
  const body = parseBody(xhr.getResponseHeader("Content-Type"), xhr.responseText);
  refuse(target, new RequestError(xhr.status, body).message);
});

document.addEventListener("htmx:sendError", ({ target }) => refuse(target, UNREACHABLE));

// `hx-confirm` asks for a reason too. The post is the one asked about, whatever has become of its button.
document.addEventListener("htmx:confirm", async (event) => {
  const { question, elt: button, path } = event.detail;
  if (!question) return;
  event.preventDefault();
  const reason = el("input", { id: "confirm-reason", autocomplete: "off", maxlength: MAX_REASON });
  const hint = el("span", { class: "hint" }, "for the audit log");
  const label = el("label", { for: reason.id }, "Reason ", hint);
  const agreed = await confirmAction({
    title: question,
    message: button.dataset.confirmMessage,
    action: button.dataset.confirmAction ?? button.textContent.trim(),
    destructive: button.matches(".button-danger"),
    fields: [el("div", { class: "field" }, label, reason)],
  });
  if (agreed) window.htmx.ajax("post", path, { values: { reason: reason.value }, swap: "none" });
});

// Sent by a view as `HX-Trigger: {"toast": {"message": ..., "tone": ...}}`.
document.addEventListener("toast", ({ detail }) => toast(detail.message, detail.tone));
