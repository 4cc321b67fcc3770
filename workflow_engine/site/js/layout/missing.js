// Draws the elements that a diagram lacks, and moves none of those it has.
import { all, BPMN, idOf, isContainer, isNode, reference } from "interlock/layout/document.js";
import { addEdge, addShape, BPMNDI, boundsOf, drawings, setBounds } from "interlock/layout/drawings.js";

const GAP = 50;
const PADDING = 30;

const middle = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
const point = (x, y) => ({ x, y });
const reaches = (a, b) => a.x + a.width + 20 > b.x && a.y + a.height + 20 > b.y;
const overlap = (a, b) => reaches(a, b) && reaches(b, a);

function sizeOf(node) {
  if (node.localName.endsWith("Event")) return { width: 36, height: 36 };
  if (node.localName.endsWith("Gateway")) return { width: 50, height: 50 };
  return isContainer(node) ? { width: 200, height: 140 } : { width: 100, height: 80 };
}

/** A right-angled line from one box to another. */
function route(from, to, downwards) {
  const [a, b] = [middle(from), middle(to)];
  const [bottom, right] = [from.y + from.height, from.x + from.width];
  if (to.x > right && !downwards) {
    if (Math.abs(a.y - b.y) < 2) return [point(right, a.y), point(to.x, a.y)];
    const x = (right + to.x) / 2;
    return [point(right, a.y), point(x, a.y), point(x, b.y), point(to.x, b.y)];
  }
  if (to.x > a.x && b.y > bottom) return [point(a.x, bottom), point(a.x, b.y), point(to.x, b.y)];
  const y = Math.max(bottom, to.y + to.height) + PADDING;
  return [point(a.x, bottom), point(a.x, y), point(b.x, y), point(b.x, to.y + to.height)];
}

class Placer {
  constructor(document) {
    this.document = document;
    this.drawn = drawings(document);
    const lines = [...all(document, BPMN, "sequenceFlow"), ...all(document, BPMN, "association")];
    this.links = lines.map((line) => ({
      line,
      source: reference(line, "sourceRef"),
      target: reference(line, "targetRef"),
    }));
    const members = all(document, BPMN, "flowNodeRef");
    this.lanes = new Map(members.map((member) => [member.textContent.trim(), idOf(member.parentElement)]));
    this.boundaries = new Set(all(document, BPMN, "boundaryEvent").map(idOf));
  }

  box(id) {
    return this.drawn.has(id) ? boundsOf(this.drawn.get(id)) : null;
  }

  /** The shape that surrounds a scope's nodes: its pool, or the subprocess when that is expanded. */
  frameOf(scope) {
    const own = this.drawn.get(idOf(scope));
    if (own) return own.getAttribute("isExpanded") === "true" ? own : null;
    const pools = all(this.document, BPMN, "participant");
    const pool = pools.find((each) => reference(each, "processRef") === idOf(scope));
    return pool && this.drawn.get(idOf(pool));
  }

  planeOf(scope) {
    const planes = all(this.document, BPMNDI, "BPMNPlane");
    const own = planes.find((plane) => reference(plane, "bpmnElement") === idOf(scope));
    return this.frameOf(scope)?.parentElement ?? own;
  }

  /** Where a node belongs, going by a neighbour that is drawn; null while it has none. */
  beside(node) {
    const [id, size] = [idOf(node), sizeOf(node)];
    if (this.boundaries.has(id)) {
      const host = this.box(reference(node, "attachedToRef"));
      return host && { ...size, x: host.x + host.width - 48, y: host.y + host.height - 18 };
    }
    const before = this.links.find((link) => link.target === id && this.drawn.has(link.source));
    const after = this.links.find((link) => link.source === id && this.drawn.has(link.target));
    const near = this.box(before?.source ?? after?.target);
    if (!near) return null;
    const x = before ? near.x + near.width + GAP : near.x - GAP - size.width;
    const drop = this.boundaries.has(before?.source) ? 80 : 0;
    return { ...size, x, y: middle(near).y - size.height / 2 + drop };
  }

  /** The first place at or past `box` that nothing covers. */
  free(node, box, siblings) {
    const taken = siblings.map((other) => this.box(idOf(other))).filter(Boolean);
    const spot = { ...box };
    if (this.boundaries.has(idOf(node))) {
      while (taken.some((other) => other.y === spot.y && Math.abs(other.x - spot.x) < 36)) spot.x -= 40;
      return spot;
    }
    const lane = this.box(this.lanes.get(idOf(node)));
    if (lane && (spot.y < lane.y || spot.y > lane.y + lane.height)) spot.y = middle(lane).y - spot.height / 2;
    // A lane can grow to the right without pushing the next one.
    while (taken.some((other) => overlap(other, spot))) spot[lane ? "x" : "y"] += GAP;
    return spot;
  }

  enclose(scope, box) {
    const frame = this.frameOf(scope);
    if (!frame) return;
    const lanes = all(scope, BPMN, "lane").map((lane) => this.drawn.get(idOf(lane)));
    for (const shape of [frame, ...lanes.filter(Boolean)]) {
      const { x, y, width, height } = boundsOf(shape);
      setBounds(shape, {
        width: Math.max(width, box.x + box.width + PADDING - x),
        height: shape === frame ? Math.max(height, box.y + box.height + PADDING - y) : height,
      });
    }
    if (isContainer(scope)) this.enclose(scope.parentElement, boundsOf(frame));
  }

  fill(scope) {
    const plane = this.planeOf(scope);
    if (!plane) return;
    const nodes = [...scope.children].filter(isNode);
    const frame = this.frameOf(scope);
    const corner = frame ? boundsOf(frame) : { x: 100, y: 60 };
    for (const node of nodes) if (isContainer(node) && this.drawn.has(idOf(node))) this.fill(node);

    const waiting = nodes.filter((node) => !this.drawn.has(idOf(node)));
    while (waiting.length) {
      const index = waiting.findIndex((candidate) => this.beside(candidate));
      const [node] = waiting.splice(Math.max(index, 0), 1);
      const wanted = this.beside(node) ?? { ...sizeOf(node), x: corner.x + GAP, y: corner.y + GAP };
      const box = this.free(node, wanted, nodes);
      const expanded = isContainer(node) ? { isExpanded: "true" } : {};
      this.drawn.set(idOf(node), addShape(plane, idOf(node), box, expanded));
      if (!this.boundaries.has(idOf(node))) this.enclose(scope, box);
      if (isContainer(node)) this.fill(node);
    }
  }

  connect() {
    const isShape = (id) => this.drawn.get(id)?.localName === "BPMNShape";
    for (const { line, source, target } of this.links) {
      if (this.drawn.has(idOf(line)) || !isShape(source) || !isShape(target)) continue;
      const points = route(this.box(source), this.box(target), this.boundaries.has(source));
      addEdge(this.drawn.get(source).parentElement, idOf(line), points);
    }
  }
}

export function drawMissing(document) {
  const placer = new Placer(document);
  for (const process of all(document, BPMN, "process")) placer.fill(process);
  placer.connect();
}
