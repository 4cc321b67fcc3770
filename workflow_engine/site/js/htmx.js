// Joins htmx, on the pages that load it, to the CSRF token, our toasts and our confirmation dialog.
import { confirmAction } from "interlock/dialog.js";
import { csrfToken, parseBody, RequestError, UNREACHABLE } from "interlock/http.js";
import { toast } from "interlock/toast.js";

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const body = parseBody(xhr.getResponseHeader("Content-Type"), xhr.responseText);
  toast(new RequestError(xhr.status, body).message, "danger");
});

document.addEventListener("htmx:sendError", () => toast(UNREACHABLE, "danger"));

document.addEventListener("htmx:confirm", async (event) => {
  const { question, issueRequest } = event.detail;
  if (!question) return;
  event.preventDefault();
  if (await confirmAction({ title: question })) issueRequest(true);
});

// Sent by a view as `HX-Trigger: {"toast": {"message": ..., "tone": ...}}`.
document.addEventListener("toast", ({ detail }) => toast(detail.message, detail.tone));
