// Narrows the empty strips of a laid-out diagram, so that it can be read when all of it is on the screen.
import { all } from "interlock/layout/document.js";
import { BPMNDI, coordinates } from "interlock/layout/drawings.js";

/** `gap` leaves room for a condition over a flow, and for a caption under an event. */
const AXES = [
  { start: "x", size: "width", gap: 64 },
  { start: "y", size: "height", gap: 48 },
];

const number = (element, name) => Number(element.getAttribute(name));

/** Pools, lanes, groups and open subprocesses shrink with what is in them. */
function isFrame(bounds, others) {
  const holds = (other, { start, size }) =>
    number(other, start) > number(bounds, start) &&
    number(other, start) + number(other, size) < number(bounds, start) + number(bounds, size);
  return others.some((other) => AXES.every((axis) => holds(other, axis)));
}

/** Where a coordinate goes once no strip between the spans is wider than `gap`. */
function squeeze(spans, gap) {
  const cuts = [];
  let reached = Number.POSITIVE_INFINITY;
  for (const [index, [from, to]] of spans.sort((a, b) => a[0] - b[0]).entries()) {
    if (from - reached > gap) cuts.push({ at: from, length: from - reached - gap });
    reached = index ? Math.max(reached, to) : to;
  }
  return (value) => cuts.reduce((moved, { at, length }) => (at <= value ? moved - length : moved), value);
}

export function compact(document) {
  for (const plane of all(document, BPMNDI, "BPMNPlane")) {
    const parts = coordinates(plane);
    const boxes = parts.filter((part) => part.hasAttribute("width"));
    const frames = new Set(boxes.filter((box) => isFrame(box, boxes)));
    for (const { start, size, gap } of AXES) {
      const spanOf = (part) => [number(part, start), number(part, start) + number(part, size)];
      const spans = parts.flatMap((part) =>
        frames.has(part) ? spanOf(part).map((side) => [side, side]) : [spanOf(part)],
      );
      const moved = squeeze(spans, gap);
      for (const part of parts) {
        const [from, to] = spanOf(part).map(moved);
        part.setAttribute(start, from);
        if (frames.has(part)) part.setAttribute(size, to - from);
      }
    }
  }
}
