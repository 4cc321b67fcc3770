// Import by the file picker, or by dropping files anywhere on the page.
import { el, icon } from "interlock/dom.js";
import { request } from "interlock/http.js";

/** It names each draft, since one of the other kind, or one that the search hides, is not in the list. */
function confirmation(drafts) {
  const lines = [...new Set(drafts.map(({ plural }) => plural))].map((plural) => {
    const links = drafts
      .filter((it) => it.plural === plural)
      .map(({ url, name }) => el("a", { href: url }, name));
    const listed = links.flatMap((link, index) => (index ? [", ", link] : [link]));
    return el("p", {}, el("strong", {}, `Added to the ${plural}: `), ...listed);
  });
  return el("div", { class: "notice tone-success" }, icon("circle-check"), el("div", {}, ...lines));
}

export function bindImport(picker, refresh) {
  const [drop, refusals, imported] = ["drop", "refusals", "imported"].map((id) =>
    document.getElementById(id),
  );

  async function send(file) {
    const body = new FormData();
    body.append("file", file);
    try {
      return await request(picker.dataset.url, { body });
    } catch (error) {
      const words = [el("strong", {}, `${file.name} was not imported.`), el("p", {}, error.message)];
      refusals.append(el("div", { class: "notice tone-danger" }, icon("circle-x"), el("div", {}, words)));
    }
  }

  async function importAll(files) {
    refusals.replaceChildren();
    imported.replaceChildren();
    const drafts = [];
    for (const file of files) drafts.push(await send(file));
    picker.value = "";
    if (drafts.length === 1 && drafts[0]) return location.assign(drafts[0].url);
    if (drafts.some(Boolean)) imported.append(confirmation(drafts.filter(Boolean)));
    refresh();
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
