// Draws `requires` and `verifies` as labelled arcs between the steps that they join, around all else.
import { along, around, distance, grown, mid, overlap, segments, X } from "interlock/layout/geometry.js";
import { place } from "interlock/layout/labels.js";
import { route } from "interlock/layout/router.js";
import { captionBox } from "interlock/layout/text.js";
import { idsIn } from "../model/elements.js";
import { svg } from "../svg.js";
import { decorate } from "./decorations.js";

/** `side` is -1 for arcs that go over the steps by preference, and 1 for those that go under them. */
const KINDS = {
  requires: { colour: "var(--diagram-requires, #7a3bc9)", side: -1 },
  verifies: { colour: "var(--diagram-verifies, #0b6f7d)", side: 1 },
};
const RADIUS = 16;
const ARROW = 9;
const SURROUNDINGS = 80;
/** Keeps a word legible in a diagram so crowded that a line passes behind it. */
const HALO = "paint-order:stroke;stroke:var(--diagram-bg, #ffffff);stroke-width:3;stroke-linejoin:round";

const pair = ({ x, y }) => `${x} ${y}`;

function rounded(points) {
  const bends = points.slice(1, -1).map((corner, index) => {
    const [before, after] = [points[index], points[index + 2]];
    const reach = (to) =>
      Math.min(RADIUS, distance(corner, to) / (to === points[0] || to === points.at(-1) ? 1 : 2));
    const towards = (to) => along({ from: corner, to }, reach(to));
    return `L${pair(towards(before))}Q${pair(corner)} ${pair(towards(after))}`;
  });
  return `M${pair(points[0])}${bends.join("")}L${pair(points.at(-1))}`;
}

function arc({ source, target, points, word }) {
  const { colour } = KINDS[word];
  const { from, to: tip } = segments(points).at(-1);
  const base = along({ from: tip, to: from }, Math.min(ARROW, distance(from, tip)));
  const wing = (side) => ({
    x: base.x + (side * (tip.y - base.y)) / 2,
    y: base.y - (side * (tip.x - base.x)) / 2,
  });
  const stroke = `fill:none;stroke:${colour};stroke-width:1.5;stroke-dasharray:5 4`;
  return svg(
    "g",
    { class: `evidence-link ${word}`, "data-from": source.object.id, "data-to": target.object.id },
    svg("path", { d: rounded([...points.slice(0, -1), base]), style: stroke }),
    svg("path", { d: `M${pair(tip)}L${pair(wing(1))}L${pair(wing(-1))}z`, style: `fill:${colour}` }),
  );
}

function written(label) {
  const { word } = label.owner;
  const style = `fill:${KINDS[word].colour};font:11px Arial,sans-serif;${HALO}`;
  return svg("text", { x: mid(label, X), y: label.y + 10, "text-anchor": "middle", style }, word);
}

/** The short ones come first, so that longer arcs go around them. */
function linksIn({ shapes }) {
  const byId = new Map(shapes.map((shape) => [shape.object.id, shape]));
  const tasks = shapes.filter(({ object }) => /Task$/.test(object.$type));
  const links = tasks.flatMap((source) =>
    Object.entries(KINDS).flatMap(([word, { side }]) =>
      [...new Set(idsIn(source.object.get(`interlock:${word}`)))]
        .map((id) => ({ kind: "evidence", word, side, source, target: byId.get(id) }))
        .filter(({ target }) => target && target !== source),
    ),
  );
  return links.sort((a, b) => distance(a.source, a.target) - distance(b.source, b.target));
}

/** What lies around an arc, as text. While that stays the same, so does the arc. */
function surroundings({ shapes, labels, lines }, { source, target, points }) {
  const area = grown(around([source, target, ...points]), SURROUNDINGS);
  const near = [];
  for (const boxes of [shapes, labels, ...lines.map((line) => segments(line.points))])
    for (const box of boxes) if (overlap(box, area)) near.push(box.x, box.y, box.width, box.height);
  return [source.x, source.y, target.x, target.y, ...near].join();
}

/** Adds a link and its word to the scene. `former` is what this returned for it after the edit before. */
function laidOut(scene, link, former) {
  const isSame = former && former.near === surroundings(scene, { ...link, points: former.points });
  link.points = isSame ? former.points : route(scene, link, () => true);
  const near = isSame ? former.near : surroundings(scene, link);
  scene.lines.push(link);
  const { width, height } = captionBox(link.word, Infinity, Infinity);
  const label = { ...former?.label, owner: link, mark: "word", width, height };
  if (!isSame) place(scene, label);
  scene.labels.push(label);
  return isSame ? former : { near, points: link.points, label, arc: arc(link), word: written(label) };
}

export function evidenceLinks({ injector, canvasScene }) {
  let [scene, drawn] = [null, new Map()];
  decorate(injector, {}, () => {
    if (scene !== canvasScene.get()) {
      scene = canvasScene.get();
      const keyOf = ({ source, word, target }) => `${source.object.id} ${word} ${target.object.id}`;
      drawn = new Map(
        linksIn(scene).map((link) => [keyOf(link), laidOut(scene, link, drawn.get(keyOf(link)))]),
      );
    }
    const links = [...drawn.values()];
    return [...links.map((it) => it.arc), ...links.map((it) => it.word)];
  });
}
