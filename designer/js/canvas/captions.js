// Writes what a nameless element does beside it, so that a diagram can be read without a click.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { mid, X, Y } from "interlock/layout/geometry.js";
import { CAPTION_FONT, CAPTION_LINE, captionBox, captionOf } from "interlock/layout/text.js";
import { svg } from "../svg.js";
import { decorate } from "./decorations.js";

const BASELINE = 10;

function written(x, top, rows) {
  const row = (words, index) => svg("text", { x, y: top + BASELINE + index * CAPTION_LINE }, words);
  return svg("g", {}, ...rows.map(row));
}

/** A step's id stands where its name would. */
function inside(shape) {
  const text = is(shape.object, "bpmn:Activity") && captionOf(shape.object);
  if (!text) return [];
  const top = shape.kind === "subprocess" ? shape.y + 7 : mid(shape, Y) - CAPTION_LINE / 2;
  return written(mid(shape, X), top, captionBox(text, shape.width, shape.width - 6, 1).rows);
}

export function captions({ injector, canvasScene }) {
  const style = `fill:var(--diagram-stroke, #3d4354);font:${CAPTION_FONT};text-anchor:middle`;
  decorate(injector, { class: "captions", style }, () => {
    const { shapes, labels } = canvasScene.get();
    const beside = labels
      .filter((it) => it.mark === "caption")
      .map((it) => written(mid(it, X), it.y, it.rows));
    return [...shapes.flatMap(inside), ...beside];
  });
}
