// ARIA tabs: a click or an arrow key selects a tab and shows the panel that it controls.
import { on } from "interlock/dom.js";

const tabsBeside = (tab) => [...tab.closest("[role=tablist]").querySelectorAll("[role=tab]:not([hidden])")];

on("click", "[role=tab][aria-controls]", (chosen) => {
  for (const tab of tabsBeside(chosen)) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.dispatchEvent(new CustomEvent("tab-selected", { bubbles: true }));
});

on("keydown", ":is(.tabs, .segmented) > [role=tab]", (tab, event) => {
  const tabs = tabsBeside(tab);
  const index = tabs.indexOf(tab);
  const next = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  tabs.at(next).focus();
  tabs.at(next).click();
});
