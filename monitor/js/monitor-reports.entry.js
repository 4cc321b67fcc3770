// The pages of reports.
import "../../static/interlock_monitor/overview.css";
import "../../static/interlock_monitor/charts.css";
import "../../static/interlock_monitor/reports.css";
import "../../static/interlock_monitor/report-print.css";
import { on } from "interlock/dom.js";

if (document.querySelector(".charts")) import("./chart.js");

on("input", "#dates", ({ elements }) => {
  elements.from.max = elements.to.value;
});

on("click", "#paths a[data-marks]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { src, marks, caption } = link.dataset;
  const diagram = document.getElementById("diagram");
  document.querySelector("#paths [aria-current]").removeAttribute("aria-current");
  link.ariaCurrent = "true";
  diagram.setAttribute("marks", marks);
  if (src !== diagram.getAttribute("src")) diagram.setAttribute("src", src);
  diagram.nextElementSibling.textContent = caption;
  history.replaceState(null, "", link.href);
});
