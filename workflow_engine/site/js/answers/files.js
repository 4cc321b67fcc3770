// Uploads a file as soon as it is chosen. The form then holds only its reference.
import { changed } from "interlock/answers/rows.js";
import { el, icon, on } from "interlock/dom.js";
import { request } from "interlock/http.js";

let made = 0;
/** Marks what the server knows nothing of. With an id of its own, no update takes it for something else. */
const local = () => ({ id: `upload-${++made}`, "data-local": true });

async function upload(file, { upload: url, maxSize }) {
  // The designer's preview and its simulation store nothing.
  if (!url) return { file: `file_${"0".repeat(32)}`, name: file.name, size: file.size, type: file.type };
  if (file.size > Number(maxSize)) throw new Error(`${file.name} is too large.`);
  const body = new FormData();
  body.append("file", file);
  // Two fields may upload at once, and a repeat only leaves a file that is never sent.
  const { url: _, ...reference } = await request(url, { body, once: false });
  return reference;
}

on("change", "[data-files] input[type=file]", async (input) => {
  const [field, files] = [input.closest("[data-files]"), [...input.files]];
  const [list, form] = [field.querySelector(".picked"), field.closest(".answers")];
  const options = field.closest("[data-pretend]") ? {} : input.dataset;
  input.value = "";
  for (const failure of field.querySelectorAll("[data-failed]")) failure.remove();
  const waiting = files.map(({ name }) =>
    list.appendChild(
      el(
        "li",
        { ...local(), "data-uploading": true },
        icon("upload"),
        el("span", {}, name),
        el("small", {}, "Uploading…"),
      ),
    ),
  );
  for (const [place, file] of files.entries()) {
    try {
      const value = JSON.stringify(await upload(file, options));
      const entry = el("input", { type: "hidden", name: field.dataset.files, value });
      if (!input.multiple) for (const old of list.querySelectorAll("li:not([data-local])")) old.remove();
      // If the field was hidden meanwhile, the file is kept with its other entries.
      const item = el("li", {}, icon("paperclip"), el("span", {}, file.name), entry);
      if (list.isConnected) waiting[place].replaceWith(item);
      else form.querySelector("#questions-kept")?.append(entry);
      changed(list.isConnected ? list : form);
    } catch ({ message }) {
      waiting[place].remove();
      field.append(
        el("p", { class: "field-error", role: "alert", ...local(), "data-failed": true }, message),
      );
    }
  }
});
