// Finds the overlaps in the designer's canvas. It reads the SVG, and shares no geometry with the layout.
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";
import { createModeler } from "designer/canvas/modeler.js";
import { tidy, withLayout } from "interlock/layout.js";

const modeler = createModeler();
modeler.attachTo(document.body);

const pairs = (list) => list.flatMap((a, index) => list.slice(index + 1).map((b) => [a, b]));
const stretches = (points) => points.slice(1).map((to, index) => [points[index], to]);
const common = (a, b) =>
  Math.min(
    Math.min(a.right, b.right) - Math.max(a.left, b.left),
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top),
  );
const within = (a, b, slack) =>
  a.left >= b.left - slack &&
  a.right <= b.right + slack &&
  a.top >= b.top - slack &&
  a.bottom <= b.bottom + slack;

function around(points) {
  const [xs, ys] = [points.map((p) => p.x), points.map((p) => p.y)];
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

/** The box of an SVG node, in the diagram's coordinates. */
function boxOf(node, toDiagram) {
  const [{ x, y, width, height }, matrix] = [node.getBBox(), toDiagram.multiply(node.getScreenCTM())];
  return around(
    [new DOMPoint(x, y), new DOMPoint(x + width, y + height)].map((p) => p.matrixTransform(matrix)),
  );
}

/** Points along a path, with its curves cut into short lines. */
function pointsOf(path) {
  const points = [];
  for (const [, command, text] of path.getAttribute("d").matchAll(/([A-Za-z])([^A-Za-z]*)/g)) {
    if (!"MLCQ".includes(command)) throw new Error(`Unknown path command ${command}`);
    const given = [...text.matchAll(/(-?[\d.]+)[ ,]+(-?[\d.]+)/g)].map(([, x, y]) => ({ x: +x, y: +y }));
    const controls = [points.at(-1), ...given];
    const at = (list, t) =>
      list.length === 1
        ? list[0]
        : at(
            stretches(list).map(([a, b]) => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t })),
            t,
          );
    if ("ML".includes(command)) points.push(...given);
    else for (let step = 1; step <= 8; step++) points.push(at(controls, step / 8));
  }
  return points;
}

/** Whether a point is more than `depth` inside a rectangle, a circle or a diamond. */
function holds({ left, right, top, bottom, outline }, { x, y }, depth) {
  const [across, down] = [(right - left) / 2 - depth, (bottom - top) / 2 - depth];
  const [dx, dy] = [Math.abs(x - (left + right) / 2) / across, Math.abs(y - (top + bottom) / 2) / down];
  if (across <= 0 || down <= 0) return false;
  return { circle: Math.hypot(dx, dy), polygon: dx + dy }[outline] < 1 || (!outline && Math.max(dx, dy) < 1);
}

function passes(line, box, depth) {
  if (common(line, box) < 0) return false;
  return stretches(line.points).some(([a, b]) => {
    if (common(around([a, b]), box) < 0) return false;
    const steps = Math.ceil(Math.hypot(b.x - a.x, b.y - a.y)) || 1;
    for (let t = 0; t <= steps; t++)
      if (holds(box, { x: a.x + ((b.x - a.x) * t) / steps, y: a.y + ((b.y - a.y) * t) / steps }, depth))
        return true;
    return false;
  });
}

function covers(a, b) {
  if (common(a, b) <= 0) return false;
  for (let x = Math.max(a.left, b.left) + 0.5; x < Math.min(a.right, b.right); x++)
    for (let y = Math.max(a.top, b.top) + 0.5; y < Math.min(a.bottom, b.bottom); y++)
      if (holds(a, { x, y }, 0) && holds(b, { x, y }, 0)) return true;
  return false;
}

/** "along" if two lines run within 2 px of each other for more than 8 px, or else "across" if they cross. */
function meeting(first, second) {
  let found = null;
  for (const [a, b] of stretches(first.points)) {
    const length = Math.hypot(b.x - a.x, b.y - a.y);
    const [ux, uy] = [(b.x - a.x) / length, (b.y - a.y) / length];
    const seen = (p) => ({
      on: (p.x - a.x) * ux + (p.y - a.y) * uy,
      off: (p.y - a.y) * ux - (p.x - a.x) * uy,
    });
    for (const [c, d] of length ? stretches(second.points.map(seen)) : []) {
      const shared = Math.min(length, Math.max(c.on, d.on)) - Math.max(0, Math.min(c.on, d.on));
      if (Math.abs(c.off) <= 2 && Math.abs(d.off) <= 2 && shared > 8) return "along";
      const on = c.on + ((d.on - c.on) * c.off) / (c.off - d.off);
      if (c.off * d.off < 0 && on > 0 && on < length) found = "across";
    }
  }
  return found;
}

const isFrame = (it) =>
  isAny(it, ["bpmn:Participant", "bpmn:Lane"]) || (is(it, "bpmn:SubProcess") && !it.collapsed);
const isIn = (element, frame) =>
  Boolean(element) && (element.parent === frame || isIn(element.parent, frame));

/** The shapes, lines and labels of the plane that is showing. A label has a box for each line of its text. */
function drawing() {
  const [canvas, registry] = [modeler.get("canvas"), modeler.get("elementRegistry")];
  const layer = canvas.getActiveLayer();
  const toDiagram = layer.getScreenCTM().inverse();
  const box = (node) => boxOf(node, toDiagram);
  const rows = (nodes) => [...nodes].filter((it) => it.textContent.trim()).map(box);
  const line = (path) => ({ points: pointsOf(path), ...around(pointsOf(path)) });
  const [shapes, lines, labels] = [[], [], []];
  for (const element of registry.filter((it) => it.parent && !it.hidden)) {
    if (canvas.findRoot(element) !== canvas.getRootElement()) continue;
    const { id, source, target } = element;
    const visual = registry.getGraphics(element).querySelector(".djs-visual");
    const text = rows(visual.querySelectorAll("tspan"));
    if (element.waypoints)
      lines.push({ id, element, source, target, ...line(visual.querySelector(":scope > path")) });
    else if (element.labelTarget) labels.push({ id, rows: text });
    else if (!is(element, "bpmn:Group")) {
      const figure = visual.firstElementChild;
      const outline = ["circle", "polygon"].find((name) => name === figure.localName);
      shapes.push({ id, element, outline, isFrame: isFrame(element), ...box(figure) });
      // The text of a note can be longer than the note.
      if (isFrame(element) || is(element, "bpmn:TextAnnotation"))
        labels.push({ id: `${id}_title`, owner: element, rows: text });
    }
  }
  // A caption is known by its words, so that it is the same one after it has moved.
  for (const node of layer.querySelectorAll(".captions > *")) {
    const drawn = rows(node.children.length ? node.children : [node]);
    const words = node.textContent.replace(/\s|…/g, "");
    const isTitle = ({ element: { businessObject } }) =>
      !businessObject.name && businessObject.id.startsWith(words);
    const owner = shapes.find(
      (it) => is(it.element, "bpmn:Activity") && isTitle(it) && within(drawn[0], it, 8),
    );
    labels.push({ id: `'${words.slice(0, 8)}'`, owner: owner?.element, rows: drawn });
  }
  for (const node of layer.querySelectorAll(".branch-numbers circle"))
    labels.push({
      id: `number ${node.nextSibling.textContent}`,
      rows: [{ ...box(node), outline: "circle" }],
    });
  for (const link of layer.querySelectorAll(".evidence-link"))
    lines.push({ id: `${link.dataset.from}~${link.dataset.to}`, isEvidence: true, ...line(link.firstChild) });
  for (const word of layer.querySelector(".evidence-link")?.parentNode.querySelectorAll("text") ?? [])
    labels.push({ id: `'${word.textContent}'`, rows: [box(word)] });
  return { shapes, lines, labels };
}

function* shapeOverlaps({ shapes }) {
  const laneHolds = (lane, { businessObject }) => lane.businessObject.flowNodeRef?.includes(businessObject);
  const belongs = ({ element }, { element: frame }) =>
    isIn(element, frame) || (is(frame, "bpmn:Lane") && laneHolds(frame, element));
  for (const pair of pairs(shapes)) {
    const [inner, outer] = belongs(...pair) ? pair : pair.toReversed();
    const [a, b] = pair.map((it) => it.element);
    const isLoose = (it) => !isAny(it.element, ["bpmn:FlowNode", "bpmn:Participant", "bpmn:Lane"]);
    const rests = (it, on) =>
      on.isFrame &&
      within(it, on, 1) &&
      (isLoose(it) || (is(on.element, "bpmn:Lane") && !is(it.element, "bpmn:Lane")));
    let overlaps;
    if (a.host === b || b.host === a) overlaps = false;
    else if (belongs(inner, outer))
      overlaps = !within(inner, outer, 1) && !(isLoose(inner) && common(inner, outer) <= 0);
    else if (rests(...pair) || rests(...pair.toReversed())) overlaps = false;
    else overlaps = common(...pair) > 1 && covers(...pair);
    if (overlaps) yield ["shape on shape", a.id, b.id];
  }
}

function* lineOverlaps({ shapes, lines, labels }) {
  for (const line of lines) {
    const kind = line.isEvidence ? "evidence arc" : "flow";
    for (const shape of shapes) {
      const { element } = shape;
      const ends = [line.source, line.target].filter((end) => isIn(end, element)).length;
      let overlaps;
      if (!shape.isFrame) overlaps = passes(line, shape, 3);
      else if (line.isEvidence || is(element, "bpmn:Lane")) overlaps = false;
      else if (ends === 2) overlaps = is(line.element, "bpmn:SequenceFlow") && !within(line, shape, 1);
      // A message has to cross the pools that lie between its two ends.
      else overlaps = !ends && is(element, "bpmn:SubProcess") && passes(line, shape, 3);
      if (overlaps) yield [`${kind} through shape`, line.id, shape.id];
    }
    for (const label of labels)
      if (label.rows.some((row) => passes(line, row, 0))) yield [`${kind} through label`, line.id, label.id];
  }
  for (const [a, b] of pairs(lines)) {
    const related = a.source && (a.source === b.source || a.target === b.target);
    const met = common(a, b) >= -2 && meeting(a, b);
    if (met === "along" && !related) yield ["flow on flow", a.id, b.id];
    if (met === "across" && !a.isEvidence && !b.isEvidence) yield ["crossing", a.id, b.id];
  }
}

function* labelOverlaps({ shapes, labels }) {
  for (const { id, owner, rows } of labels)
    for (const shape of shapes.filter((it) => it.element !== owner)) {
      const isOn = (row) =>
        shape.isFrame ? common(row, shape) > 1 && !within(row, shape, 1) : covers(row, shape);
      if (rows.some(isOn)) yield ["label on shape", id, shape.id];
    }
  for (const [a, b] of pairs(labels))
    if (a.rows.some((row) => b.rows.some((other) => common(row, other) > 1 && covers(row, other))))
      yield ["label on label", a.id, b.id];
}

/** A flow that is not joined to its ends, or an event that has left its step, would avoid everything. */
function* looseEnds({ shapes, lines }) {
  for (const event of shapes.filter((it) => it.element.host)) {
    const host = shapes.find((it) => it.element === event.element.host);
    if (common(event, host) < 6 || within(event, host, 0)) yield ["loose end", event.id, host.id];
  }
  for (const { id, source, target, points } of lines)
    for (const [end, point] of [
      [source, points[0]],
      [target, points.at(-1)],
    ]) {
      const shape = shapes.find((it) => it.element === end);
      if (shape && !holds(shape, point, -6)) yield ["loose end", id, shape.id];
    }
}

/** Opens each plane of each diagram. `drawn` has what a tidy must keep of each element. */
async function measure(xml) {
  const [found, drawn] = [[], {}];
  await modeler.importXML(xml);
  const canvas = modeler.get("canvas");
  const tops = modeler
    .getDefinitions()
    .diagrams.filter((it) => !is(it.plane?.bpmnElement, "bpmn:SubProcess"));
  for (const diagram of tops.toReversed()) {
    if (tops.length > 1) await modeler.open(diagram);
    const first = canvas.getRootElement();
    for (const root of [...canvas.getRootElements().filter((it) => it !== first), first]) {
      canvas.setRootElement(root);
      const plane = drawing();
      for (const find of [shapeOverlaps, lineOverlaps, labelOverlaps, looseEnds])
        for (const [kind, ...ids] of find(plane)) found.push([kind, ...ids.sort()]);
    }
    for (const { id, di, collapsed } of modeler
      .get("elementRegistry")
      .filter((it) => it.parent && !it.labelTarget))
      drawn[id] = [
        Boolean(collapsed),
        ...["bioc:fill", "color:background-color"].map((name) => di.get(name) ?? null),
      ];
  }
  return { found, drawn };
}

Object.assign(window, { measure, tidy, withLayout, modeler });
