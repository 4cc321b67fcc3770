// Joins htmx, on the pages that load it, to the CSRF token, our toasts and our confirmation dialog.
import { confirmAction } from "interlock/dialog.js";
import { el } from "interlock/dom.js";
import { csrfToken, parseBody, RequestError, UNREACHABLE } from "interlock/http.js";
import { toast } from "interlock/toast.js";

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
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

document.addEventListener("htmx:confirm", async (event) => {
  const { question, issueRequest } = event.detail;
  if (!question) return;
  event.preventDefault();
  if (await confirmAction({ title: question })) issueRequest(true);
});

// Sent by a view as `HX-Trigger: {"toast": {"message": ..., "tone": ...}}`.
document.addEventListener("toast", ({ detail }) => toast(detail.message, detail.tone));
