// The inbox's shortcuts. templates/interlock_monitor/inbox/keys.html lists them.
import { on } from "interlock/dom.js";
import { picked, pickLike, pickNone } from "./picking.js";

const SWITCHED_OFF = "interlock.single-keys-off";
const TO_FORM = "#form";
const TYPED_IN = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable]";
const CONTROL = ":is(input:not([type=hidden]), textarea, select, button):enabled";

const rows = () => [...document.querySelectorAll("#tasks > li")];
const linkOf = (row) => row?.querySelector(".task-row");
const boxOf = (row) => row?.querySelector("[name=pick]");
const focusedRow = () => document.activeElement.closest("#tasks > li");
const openRow = () => document.querySelector(".task-row[aria-current]")?.closest("li");
const currentRow = () => focusedRow() ?? openRow();
const isOpen = (row) => !row || row === openRow();
const form = () => document.querySelector(".inbox-task form:has(#fields)");

function move(offset) {
  const all = rows();
  const next = currentRow() ? all[all.indexOf(currentRow()) + offset] : all[0];
  if (next) linkOf(next).focus();
  else if (offset > 0) document.getElementById("task-more")?.focus();
}

function claim() {
  const row = focusedRow();
  if (isOpen(row)) document.getElementById("claim")?.click();
  else window.htmx.ajax("post", `${linkOf(row).pathname}claim/`, { swap: "none" });
}

function enterForm() {
  const controls = [...(form()?.querySelectorAll(CONTROL) ?? [])];
  controls.find((control) => control.getClientRects().length)?.focus();
}

function goToForm() {
  const row = focusedRow();
  if (picked().length) {
    const picking = document.getElementById("picking");
    location.assign(`${picking.action}?${new URLSearchParams(new FormData(picking))}${TO_FORM}`);
  } else if (isOpen(row)) enterForm();
  else location.assign(linkOf(row).href + TO_FORM);
}

/** Where there are several outcomes, no key may choose between them. */
function complete() {
  const buttons = [...form().querySelectorAll("#answers-actions button:not([type=button])")];
  if (buttons.length === 1) buttons[0].click();
  else buttons[0]?.focus();
}

const CHARACTERS = {
  j: () => move(1),
  k: () => move(-1),
  o: () => linkOf(focusedRow())?.click(),
  x: () => boxOf(currentRow())?.click(),
  a: () => pickLike(picked()[0] ?? boxOf(currentRow())),
  c: claim,
  e: goToForm,
  "/": () => document.getElementById("task-search").focus(),
  "?": () => document.getElementById("inbox-keys").showModal(),
};
const IN_LIST = { ArrowDown: CHARACTERS.j, ArrowUp: CHARACTERS.k, Enter: CHARACTERS.o, Escape: pickNone };

function actionFor({ key, target, ctrlKey, metaKey, altKey, isComposing }) {
  if (isComposing || altKey || document.querySelector("dialog[open]")) return null;
  const isInForm = form()?.contains(target);
  if (ctrlKey || metaKey) return key === "Enter" && isInForm && complete;
  if (target.id === "task-search" && key === "ArrowDown") return () => linkOf(rows()[0])?.focus();
  if (isInForm || target.matches(TYPED_IN)) {
    // Escape first empties a search field.
    const leaves = key === "Escape" && !(target.type === "search" && target.value);
    return leaves && (() => (linkOf(currentRow() ?? rows()[0]) ?? target).focus());
  }
  if (focusedRow() && key in IN_LIST) return IN_LIST[key];
  return key.length === 1 && !localStorage.getItem(SWITCHED_OFF) && CHARACTERS[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  const action = !event.defaultPrevented && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

// A row or a link that had the focus may be gone after an update. The row now in its place takes over.
let place = null;
document.addEventListener("focusin", ({ target }) => {
  place = target.id === "task-more" ? rows().length : rows().indexOf(focusedRow());
});
document.addEventListener("pointerdown", () => {
  place = null;
});
document.addEventListener("live:updated", () => {
  const isLost = document.activeElement === document.body;
  const hasMoreNow = document.activeElement.id === "task-more" && rows().length > place;
  if ((place ?? -1) >= 0 && (isLost || hasMoreNow)) linkOf(rows()[place] ?? rows().at(-1))?.focus();
});

document.getElementById("single-keys").checked = !localStorage.getItem(SWITCHED_OFF);
on("change", "#single-keys", ({ checked }) =>
  checked ? localStorage.removeItem(SWITCHED_OFF) : localStorage.setItem(SWITCHED_OFF, "1"),
);

if (location.hash === TO_FORM) enterForm();
