// Draws `requires` and `verifies` as labelled arcs between the steps that they join.
import { idsIn } from "../model/elements.js";
import { svg } from "../svg.js";
import { decorate } from "./decorations.js";

const COLOURS = {
  requires: "var(--diagram-requires, #7a3bc9)",
  verifies: "var(--diagram-verifies, #0b6f7d)",
};
/** Keeps a word legible where another arc passes behind it. */
const HALO = "paint-order:stroke;stroke:var(--diagram-bg, #ffffff);stroke-width:5;stroke-linejoin:round";

/** `requires` arches over the steps and `verifies` under them, so that the two never cross. */
function arc(from, to, kind) {
  const side = kind === "requires" ? -1 : 1;
  const lean = Math.sign(to.x - from.x) * 14;
  const anchor = (shape, shift) => ({
    x: shape.x + shape.width / 2 + shift,
    y: shape.y + (side > 0 ? shape.height : 0),
  });
  const [a, b] = [anchor(from, lean), anchor(to, -lean)];
  const rise = Math.min(70, 26 + Math.abs(b.x - a.x) / 10);
  const y = (side > 0 ? Math.max(a.y, b.y) : Math.min(a.y, b.y)) + side * rise;
  const group = svg("g", { class: `evidence-link ${kind}`, "data-from": from.id, "data-to": to.id });
  const colour = COLOURS[kind];
  const line = `M${a.x} ${a.y}C${a.x} ${y} ${b.x} ${y} ${b.x} ${b.y + side * 7}`;
  const label = { x: (a.x + b.x) / 2, y: (a.y + b.y + 6 * y) / 8 + (side > 0 ? 14 : -4) };
  group.append(
    svg("path", { d: line, style: `fill:none;stroke:${colour};stroke-width:1.5;stroke-dasharray:5 4` }),
    svg("path", { d: `M${b.x} ${b.y}l-4.5 ${side * 9}h9z`, style: `fill:${colour}` }),
  );
  const style = `fill:${colour};font:11px sans-serif;${HALO}`;
  return { group, word: svg("text", { ...label, "text-anchor": "middle", style }, kind) };
}

function drawArcs(elements) {
  const shapes = new Map(elements.filter((it) => it.width).map((it) => [it.id, it]));
  const tasks = elements.filter((it) => /Task$/.test(it.type));
  const arcs = tasks.flatMap((task) =>
    ["requires", "verifies"].flatMap((kind) =>
      idsIn(task.businessObject.get(`interlock:${kind}`))
        .filter((id) => id !== task.id && shapes.has(id))
        .map((id) => arc(task, shapes.get(id), kind)),
    ),
  );
  return [...arcs.map((it) => it.group), ...arcs.map((it) => it.word)];
}

export const evidenceLinks = ({ injector }) => decorate(injector, {}, drawArcs);
