// `data-dialog="URL"` fetches a <dialog> and opens it outside every live region, where no update touches it.
// Its form posts with htmx: a 204 closes it, and markup updates it, sparing what has been typed meanwhile.
import { el, on } from "interlock/dom.js";
import { request } from "interlock/http.js";
import { toast } from "interlock/toast.js";
import { morph } from "./morph.js";

let fetching = false;

async function show(url) {
  if (fetching) return;
  fetching = true;
  try {
    open(await request(url));
  } catch (error) {
    toast(error.message, "danger");
  } finally {
    fetching = false;
  }
}

on("click", "[data-dialog]", (button) => show(button.dataset.dialog));
// Sent by a view as `HX-Trigger: {"dialog": {"url": ...}}`, when a click turns out to need a second look.
document.addEventListener("dialog", ({ detail }) => show(detail.url));

// The server acts only if the form brings back the warning that it would give.
on("change", "select[data-warns]", ({ form, selectedOptions }) => {
  const { warning = "" } = selectedOptions[0].dataset;
  const notice = form.querySelector("#act-warning");
  notice.hidden = !warning;
  notice.querySelector("div").textContent = warning;
  form.elements.warning.value = warning;
});

function open(html) {
  const template = el("template");
  template.innerHTML = html;
  const dialog = document.body.appendChild(template.content.querySelector("dialog"));
  window.htmx.process(dialog);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("htmx:afterRequest", ({ detail }) => detail.xhr.status === 204 && dialog.close());
  dialog.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target !== dialog || !detail.shouldSwap) return;
    detail.shouldSwap = false;
    morph(dialog, detail.serverResponse);
  });
  dialog.showModal();
}
