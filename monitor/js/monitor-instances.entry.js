// The instance page, the list of instances and the attention queue.
import "../../static/interlock_monitor/instance.css";
import "../../static/interlock_monitor/entries.css";
import "../../static/interlock_monitor/lists.css";
import { on } from "interlock/dom.js";
import { go } from "./live.js";

on("diagram:pick", "#diagram", (_, { detail: { id } }) => {
  const query = new URLSearchParams(location.search);
  if (query.has("at") || (!id && !query.has("node"))) return;
  go(new URLSearchParams(id ? { node: id } : {}));
});

// The slider counts the events that exist. Their numbers have a gap for each restore.
const gapsOf = (timeline) => JSON.parse(timeline.dataset.gaps);

const numberAt = (timeline) =>
  gapsOf(timeline).reduce((n, [before, size]) => (n > before ? n + size : n), timeline.valueAsNumber);

const positionOf = (timeline, number) =>
  gapsOf(timeline).reduce((n, [before, size]) => (number > before ? n - size : n), number);

on("input", "#timeline", (timeline) => {
  const query = new URLSearchParams(location.search);
  const wasRewound = query.has("at");
  if (timeline.value === timeline.max) query.delete("at");
  else query.set("at", numberAt(timeline));
  go(query, { replace: wasRewound });
});

// A slider in focus is spared by updates, but at its end it means now, which moves on.
document.addEventListener("live:updated", () => {
  const timeline = document.getElementById("timeline");
  const at = new URLSearchParams(location.search).get("at");
  if (timeline) timeline.value = at ? positionOf(timeline, Number(at)) : timeline.max;
});

on("change", "#instances [type=checkbox]", (box) => {
  const [all, rows] = [box.form.elements["pick-all"], [...box.form.querySelectorAll("[name=instance]")]];
  if (box === all) for (const row of rows) row.checked = all.checked;
  all.checked = rows.every((row) => row.checked);
});
