// Selecting several tasks. Only tasks of one node of one process go together.
import { on } from "interlock/dom.js";

const boxes = () => [...document.querySelectorAll("#tasks [name=pick]")];
const hasLeft = (box) => box.closest(".departed") !== null;
const most = () => Number(document.getElementById("picking").dataset.most);
export const picked = () => boxes().filter((box) => box.checked);

function refresh() {
  for (const box of boxes().filter(hasLeft)) box.checked = false;
  const chosen = picked();
  const fits = (box) =>
    !chosen.length || (box.dataset.like === chosen[0].dataset.like && chosen.length < most());
  for (const box of boxes()) box.disabled = hasLeft(box) || !(box.checked || fits(box));
  document.querySelector("#picked [role=status]").textContent = `${chosen.length} selected`;
}

/** The event lets a list that was held still for the selection catch up. */
const announce = () => document.getElementById("tasks").dispatchEvent(new Event("change", { bubbles: true }));

export function pickLike(example = picked()[0]) {
  if (!example || example.disabled) return;
  const others = boxes().filter(
    (box) => !box.checked && !box.disabled && box.dataset.like === example.dataset.like,
  );
  for (const box of others.slice(0, most() - picked().length)) box.checked = true;
  announce();
}

export function pickNone() {
  for (const box of picked()) box.checked = false;
  announce();
}

on("change", "#tasks", refresh);
on("click", "#pick-like", () => pickLike());
on("click", "#pick-none", pickNone);
document.addEventListener("live:updated", refresh);
addEventListener("pageshow", refresh);
