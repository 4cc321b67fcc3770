import { el } from "interlock/dom.js";

/** Asks before going on. Resolves to whether the user agreed. `fields` are elements for them to fill in. */
export function confirmAction({ title, message, action = "Confirm", destructive = false, fields = [] }) {
  const agree = `button ${destructive ? "button-destructive" : "button-primary"}`;
  const explanation = message && el("p", { class: "muted" }, message);
  const body = el("div", { class: "dialog-body" }, el("h2", {}, title), explanation, fields);
  const footer = el(
    "div",
    { class: "dialog-footer" },
    el("button", { class: "button", type: "button", "data-close": true }, "Cancel"),
    el("button", { class: agree, value: "yes", autofocus: !destructive && !fields.length }, action),
  );
  const form = el("form", { method: "dialog" }, body, footer);
  const dialog = el("dialog", { class: "dialog", "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
