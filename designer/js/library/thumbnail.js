// A thumbnail of a process: its shapes and lines, without words.
import {
  all,
  BPMN,
  BPMNDI,
  boundsOf,
  idOf,
  parse,
  reference,
  waypointsOf,
} from "interlock/layout/document.js";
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
    return svg("path", {
      d: `M${x + across} ${y}l${across} ${down} ${-across} ${down} ${-across} ${-down}z`,
      class: "gateway",
    });
  }
  return svg("rect", { ...box, rx: 12, class: /task$|callActivity/i.test(kind) ? "task" : "frame" });
}

export async function drawThumbnail(picture, xml) {
  const file = parse(await withLayout(xml));
  const [plane] = all(file, BPMNDI, "BPMNPlane");
  if (!plane) return;
  const kinds = new Map(all(file, BPMN, "*").map((element) => [idOf(element), element.localName]));
  const line = (edge) =>
    svg("polyline", {
      points: waypointsOf(edge)
        .map(({ x, y }) => `${x},${y}`)
        .join(" "),
    });
  picture.append(
    ...all(plane, BPMNDI, "BPMNEdge").map(line),
    ...all(plane, BPMNDI, "BPMNShape").map((shape) =>
      figure(shape, kinds.get(reference(shape, "bpmnElement")) ?? ""),
    ),
  );
  const box = picture.getBBox();
  const [width, height] = ["width", "height"].map((side) => Math.max(box[side] + 2 * MARGIN, SMALLEST[side]));
  picture.setAttribute(
    "viewBox",
    [box.x - (width - box.width) / 2, box.y - (height - box.height) / 2, width, height].join(" "),
  );
}
