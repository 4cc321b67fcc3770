// `data-dialog="URL"` fetches a <dialog> and opens it outside every live region, where no update touches it.
// Its form posts with htmx: a 204 closes it, and markup takes its contents' place.
import { el, on } from "interlock/dom.js";
import { request } from "interlock/http.js";
import { toast } from "interlock/toast.js";

on("click", "[data-dialog]", async (button) => {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    open(await request(button.dataset.dialog));
  } catch (error) {
    toast(error.message, "danger");
  } finally {
    button.ariaBusy = null;
  }
});

function open(html) {
  const template = el("template");
  template.innerHTML = html;
  const dialog = document.body.appendChild(template.content.querySelector("dialog"));
  window.htmx.process(dialog);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("htmx:afterRequest", ({ detail }) => detail.xhr.status === 204 && dialog.close());
  dialog.showModal();
}
