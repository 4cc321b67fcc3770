// Adds and removes a table's rows, and removes a chosen file or user.
import { el, on } from "interlock/dom.js";

const CONTROL = "input:not([type=hidden]), select, textarea";

/** Tells the form that something has changed without anything being typed. */
export const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

function add(table) {
  const [body, template] = [table.querySelector(".rows-body"), table.querySelector("template")];
  if (!template || body.children.length >= Number(table.dataset.rows)) return;
  const key = `r${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
  const copy = el("template");
  copy.innerHTML = template.innerHTML.replaceAll("__row__", key);
  body.append(copy.content);
  changed(body);
  return body.lastElementChild;
}

on("click", "[data-add-row]", (button) => add(button.closest(".rows"))?.querySelector(CONTROL)?.focus());

on("click", "[data-remove-row]", (button) => {
  const [row, table] = [button.closest(".rows-row"), button.closest(".rows")];
  const adder = table.querySelector("[data-add-row]");
  adder.disabled = false;
  (row.nextElementSibling?.querySelector(CONTROL) ?? adder).focus();
  row.remove();
  changed(table);
});

// Enter goes on to the next row, as in a spreadsheet, and does not send the form.
on("keydown", ".rows-row input:not([type=file], [role=combobox])", (input, event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  const next = input.closest(".rows-row").nextElementSibling ?? add(input.closest(".rows"));
  next?.querySelector(CONTROL)?.focus();
});

on("click", ".picked [data-remove]", (button) => {
  const list = button.closest(".picked");
  list.parentElement.querySelector(CONTROL).focus();
  button.closest("li").remove();
  changed(list);
});
