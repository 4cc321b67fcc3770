// A name that is too long for its step ends in an ellipsis, and shows in full under the pointer.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { svg } from "../svg.js";

const AFTER_DRAWING = 250;

function shorten({ element, gfx }) {
  if (!is(element, "bpmn:Activity") || element.children?.length) return;
  const label = gfx.querySelector(".djs-visual > .djs-label");
  const lines = [...(label?.children ?? [])];
  if (lines.length < 2) return;
  const top = (line) => Number(line.getAttribute("y"));
  const lineHeight = top(lines[1]) - top(lines[0]);
  const room = Math.max(1, Math.floor(element.height / lineHeight));
  if (lines.length <= room) return;

  // One line fewer than fits, which keeps the text off the border and the icon.
  const surplus = lines.splice(Math.max(1, room - 1));
  for (const line of surplus) line.remove();
  for (const line of lines) line.setAttribute("y", top(line) + (surplus.length * lineHeight) / 2);
  lines.at(-1).textContent = lines.at(-1).textContent.replace(/.?$/u, "…");
  gfx.append(svg("title", {}, element.businessObject.name));
}

export function longNames({ eventBus }) {
  eventBus.on(["shape.added", "shape.changed"], AFTER_DRAWING, (event) => {
    event.gfx.querySelector(":scope > title")?.remove();
    shorten(event);
  });
}
