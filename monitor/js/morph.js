// Brings a region up to date, and leaves alone whatever the user is in the middle of.
import { Idiomorph } from "idiomorph";
import { el } from "interlock/dom.js";

const TOUCH = "(pointer: coarse)";
const ENTERED = ["value", "checked", "selected"];

/** In a `data-steady` list, rows change but keep their places while the user points or picks. */
export const isHeld = (list) =>
  list.matches(":has(:focus-visible, :checked)") || (list.matches(":hover") && !matchMedia(TOUCH).matches);

function hold(list, next) {
  const fresh = new Map([...next.children].map((row) => [row.id, row]));
  const rows = [...list.children].map((row) => {
    const kept = fresh.get(row.id) ?? row.cloneNode(true);
    kept.classList.toggle("departed", !fresh.delete(row.id));
    return kept;
  });
  next.replaceChildren(...rows);
  next.toggleAttribute("data-behind", fresh.size > 0);
}

/** With `anew`, the user has asked for another view, so fields and rows follow the server. */
export function morph(region, html, anew = false) {
  const next = el("template");
  next.innerHTML = html;
  for (const list of anew ? [] : region.querySelectorAll("[data-steady]")) {
    const successor = next.content.getElementById(list.id);
    if (successor && isHeld(list)) hold(list, successor);
  }
  Idiomorph.morph(region, next.content, {
    morphStyle: "innerHTML",
    ignoreActiveValue: document.activeElement.matches("input, textarea"),
    callbacks: {
      beforeNodeMorphed(old, fresh) {
        if (old.localName === "time") return old.dateTime !== fresh.dateTime;
        if (!old.hasAttribute?.("data-keep")) return true;
        for (const { name, value } of fresh.attributes) {
          if (old.getAttribute(name) !== value) old.setAttribute(name, value);
        }
        return false;
      },
      beforeAttributeUpdated(name, element) {
        if (name === "open") return false;
        if (anew || !ENTERED.includes(name) || element.hasAttribute("data-follows")) return true;
        return !element.matches("input:not([type=hidden]), textarea, option");
      },
    },
  });
  window.htmx?.process(region);
  region.dispatchEvent(new CustomEvent("live:updated", { bubbles: true, detail: { anew } }));
}
