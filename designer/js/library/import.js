// Import by the file picker, or by dropping files anywhere on the page.
import { el, icon } from "interlock/dom.js";
import { request } from "interlock/http.js";

export function bindImport(picker, refresh) {
  const [drop, refusals] = ["drop", "refusals"].map((id) => document.getElementById(id));

  async function send(file) {
    const body = new FormData();
    body.append("file", file);
    try {
      return (await request(picker.dataset.url, { body })).url;
    } catch (error) {
      const words = [el("strong", {}, `${file.name} was not imported.`), el("p", {}, error.message)];
      refusals.append(el("div", { class: "notice tone-danger" }, icon("circle-x"), el("div", {}, words)));
    }
  }

  async function importAll(files) {
    refusals.replaceChildren();
    const urls = [];
    for (const file of files) urls.push(await send(file));
    picker.value = "";
    if (urls.length === 1 && urls[0]) location.assign(urls[0]);
    else refresh();
  }

  document.getElementById("pick-files").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => importAll([...picker.files]));
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.hidden = false;
  });
  drop.addEventListener("dragleave", () => {
    drop.hidden = true;
  });
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    drop.hidden = true;
    importAll([...event.dataTransfer.files]);
  });
}
