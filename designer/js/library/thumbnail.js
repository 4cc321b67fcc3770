// A thumbnail of a process: its shapes and lines, without words.
import * as bpmn from "interlock/layout/document.js";
import { BPMNDI, boundsOf, waypointsOf } from "interlock/layout/drawings.js";
import { withLayout } from "interlock/layout.js";
import { svg } from "../svg.js";

const MARGIN = 50;
const SMALLEST = { width: 700, height: 300 };

function figure(shape, kind) {
  const box = boundsOf(shape);
  const { x, y, width, height } = box;
  if (kind.endsWith("Event")) return svg("rect", { ...box, rx: width / 2, class: kind });
  if (kind.endsWith("Gateway")) {
    const [across, down] = [width / 2, height / 2];
    const diamond = `M${x + across} ${y}l${across} ${down} ${-across} ${down} ${-across} ${-down}z`;
    return svg("path", { d: diamond, class: "gateway" });
  }
  return svg("rect", { ...box, rx: 12, class: /task$|callActivity/i.test(kind) ? "task" : "frame" });
}

function line(edge) {
  const points = waypointsOf(edge).map(({ x, y }) => `${x},${y}`);
  return svg("polyline", { points: points.join(" ") });
}

export async function drawThumbnail(picture, xml) {
  const file = bpmn.parse(await withLayout(xml));
  const [plane] = bpmn.all(file, BPMNDI, "BPMNPlane");
  if (!plane) return;
  const kinds = new Map(bpmn.all(file, bpmn.BPMN, "*").map((it) => [bpmn.idOf(it), it.localName]));
  picture.append(...bpmn.all(plane, BPMNDI, "BPMNEdge").map(line));
  for (const shape of bpmn.all(plane, BPMNDI, "BPMNShape"))
    picture.append(figure(shape, kinds.get(bpmn.reference(shape, "bpmnElement")) ?? ""));
  const box = picture.getBBox();
  const [width, height] = ["width", "height"].map((side) => Math.max(box[side] + 2 * MARGIN, SMALLEST[side]));
  const [x, y] = [box.x - (width - box.width) / 2, box.y - (height - box.height) / 2];
  picture.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
}
