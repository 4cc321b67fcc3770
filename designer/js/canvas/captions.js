// Writes what a nameless element does beside it, so that a diagram can be read without a click.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { hasGeneratedId, segmentsOf } from "../model/elements.js";
import { svg } from "../svg.js";
import { decorate } from "./decorations.js";

const LETTER_WIDTH = 6;
const LINE_HEIGHT = 12;
const MOST_LINES = 3;

const plain = (words) => words.replace(/^\s*=/, "").trim().replace(/\s+/g, " ");

/** The width in Latin letters. A Chinese character or an emoji counts as two. */
const lengthOf = (text) => [...text].reduce((sum, letter) => sum + (letter < "\u2e80" ? 1 : 2), 0);

function clipped(text, room) {
  if (lengthOf(text) <= room) return text;
  const letters = [...text].slice(0, room);
  while (lengthOf(letters) >= room) letters.pop();
  return `${letters.join("")}…`;
}

function wrapped(text, room) {
  const lines = [];
  for (const word of text.split(" ")) {
    const joins = lines.length === MOST_LINES || (lines.length && lengthOf(lines.at(-1) + word) < room);
    lines.push(joins ? `${lines.pop()} ${word}` : word);
  }
  return lines;
}

const caption = (place, text, room) => svg("text", place, clipped(text, room));

const centred = (x, y) => ({ x, y, "text-anchor": "middle" });

function condition(flow, text) {
  const segments = segmentsOf(flow);
  // A gateway's branches often share their first stretch, and never their last.
  const level = segments.findLast(([from, to]) => Math.abs(to.x - from.x) > 40);
  const [from, to] = level ?? segments.at(-1);
  if (!level) return caption({ x: from.x + 6, y: (from.y + to.y) / 2 }, plain(text), 24);
  const room = Math.max(9, Math.floor((Math.abs(to.x - from.x) - 14) / LETTER_WIDTH));
  const lines = wrapped(plain(text), room);
  const line = (words, index) =>
    caption(centred((from.x + to.x) / 2, from.y - 7 - (lines.length - 1 - index) * LINE_HEIGHT), words, room);
  return svg("g", {}, ...lines.map(line));
}

function triggerOf({ eventDefinitions: [it = {}] = [] }) {
  const expression = it.timeDuration ?? it.timeDate ?? it.timeCycle ?? it.condition;
  const named = it.messageRef ?? it.signalRef ?? it;
  return expression?.body ?? it.errorRef?.errorCode ?? it.escalationRef?.escalationCode ?? named.name;
}

function captionOf(element) {
  const { businessObject: object, x, y, width, height } = element;
  if (object.conditionExpression?.body) return condition(element, object.conditionExpression.body);
  const id = !hasGeneratedId(object) && object.id;
  if (is(object, "bpmn:BoundaryEvent")) {
    const text = triggerOf(object);
    return text && caption({ x: x + width / 2 + 6, y: y + height + 13 }, plain(text), 20);
  }
  if (is(object, "bpmn:Event")) {
    const text = triggerOf(object) || id;
    return text && caption(centred(x + width / 2, y + height + 15), plain(text), 20);
  }
  if (!id || !is(object, "bpmn:Activity")) return null;
  const top = element.children?.length ? y + 18 : y + height / 2 + 4;
  return caption(centred(x + width / 2, top), id, Math.floor(width / LETTER_WIDTH));
}

export function captions({ injector }) {
  const style = "fill:var(--diagram-stroke, #3d4354);font:italic 11px Arial,sans-serif";
  decorate(injector, { class: "captions", style }, (elements) =>
    elements.flatMap((element) => (!element.businessObject.name && captionOf(element)) || []),
  );
}
