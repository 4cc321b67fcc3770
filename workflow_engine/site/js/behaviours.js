// Behaviour that templates ask for with data attributes, since pages carry no inline script.
import { confirmAction } from "interlock/dialog.js";
import { on } from "interlock/dom.js";
import { toast } from "interlock/toast.js";

on("click", "[data-open]", (button) => document.getElementById(button.dataset.open).showModal());
document.querySelector("dialog[data-opened]")?.showModal();
on("click", "[data-close]", (button) => button.closest("dialog").close());

on("click", "[data-copy]", async (button) => {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    toast("Copied");
  } catch {
    toast("The browser does not allow copying here. Select the text and copy it by hand.", "warning");
  }
});

on("click", "button[data-confirm]", async (button, event) => {
  event.preventDefault();
  const { confirm: title, confirmMessage: message } = button.dataset;
  if (await confirmAction({ title, message, action: button.textContent.trim(), destructive: true })) {
    button.form.requestSubmit(button);
  }
});

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target) || target.closest(".menu-items :is(a, button)")) menu.open = false;
  }
});

on("keydown", "details.menu[open]", (menu, { key }) => {
  if (key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

const TONES = { error: "danger", warning: "warning", success: "success" };
for (const message of document.querySelectorAll("[data-message]")) {
  toast(message.textContent, TONES[message.dataset.message] ?? "info");
  message.remove();
}

// On a phone the bars are wider than the screen.
for (const link of document.querySelectorAll(":is(.topbar, .subnav) [aria-current=page]")) {
  link.parentElement.scrollLeft +=
    link.getBoundingClientRect().right - link.parentElement.getBoundingClientRect().right;
}
