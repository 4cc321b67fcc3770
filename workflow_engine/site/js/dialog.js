import { el } from "interlock/dom.js";

/** Asks before going on. Resolves to whether the user agreed. */
export function confirmAction({ title, message, action = "Confirm", destructive = false }) {
  const agree = `button ${destructive ? "button-destructive" : "button-primary"}`;
  const dialog = el(
    "dialog",
    { class: "dialog", "aria-label": title },
    el("div", { class: "dialog-body" }, el("h2", {}, title), message && el("p", { class: "muted" }, message)),
    el(
      "form",
      { class: "dialog-footer", method: "dialog" },
      el("button", { class: "button", value: "" }, "Cancel"),
      el("button", { class: agree, value: "yes", autofocus: !destructive }, action),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
