import { el, icon } from "interlock/dom.js";

const ICONS = { success: "circle-check", info: "info", warning: "triangle-alert", danger: "circle-alert" };
const LIFETIME = 5000;
const MOST = 4;

/** Says something briefly. An error (tone "danger") stays until it is dismissed. */
export function toast(message, tone = "success") {
  const region = document.getElementById("toasts");
  const dismiss = () => note.remove();
  const button = { class: "button button-quiet button-small button-icon", "aria-label": "Dismiss" };
  const note = el(
    "div",
    { class: `toast tone-${tone}`, role: tone === "danger" ? "alert" : "status" },
    icon(ICONS[tone]),
    el("p", {}, message),
    el("button", { ...button, onclick: dismiss }, icon("x")),
  );
  for (const old of [...region.children]) {
    if (old.textContent === message || region.childElementCount >= MOST) old.remove();
  }
  region.append(note);
  if (tone !== "danger") setTimeout(dismiss, LIFETIME);
}
