// Picks one of the people whom the server suggests for what is typed.
import { changed } from "interlock/answers/rows.js";
import { el, icon, on } from "interlock/dom.js";

const SEARCH = ".users [role=combobox]";

function close(input) {
  input.closest(".users").querySelector(".matches").hidden = true;
  input.setAttribute("aria-expanded", "false");
  input.removeAttribute("aria-activedescendant");
}

function pick(input, name) {
  input.value = name;
  if (input.hasAttribute("data-several")) {
    const entry = el("input", { type: "hidden", name: `${input.name}-chosen`, value: name });
    input
      .closest(".users")
      .querySelector(".picked")
      .append(el("li", {}, icon("user"), el("span", {}, name), entry));
    input.value = "";
  }
  close(input);
  changed(input.parentElement);
}

// On mousedown, before the field loses the focus and the list with it.
on("mousedown", ".matches [role=option]", (option, event) => {
  event.preventDefault();
  pick(option.closest(".users").querySelector("[role=combobox]"), option.dataset.name);
});

on("focusout", SEARCH, close);

on("keydown", SEARCH, (input, event) => {
  const options = [...input.closest(".users").querySelectorAll(".matches:not([hidden]) [role=option]")];
  const at = options.findIndex(({ id }) => id === input.getAttribute("aria-activedescendant"));
  const step = { ArrowDown: at + 1, ArrowUp: Math.max(at, 0) - 1 }[event.key];
  if (event.key === "Enter" && !event.isComposing) {
    const option = options[at] ?? (options.length === 1 ? options[0] : null);
    if (option) pick(input, option.dataset.name);
  } else if (event.key === "Escape" && options.length) close(input);
  else if (step !== undefined && options.length) {
    const next = options.at(step % options.length);
    for (const option of options) option.setAttribute("aria-selected", option === next);
    input.setAttribute("aria-activedescendant", next.id);
  } else return;
  event.preventDefault();
});
