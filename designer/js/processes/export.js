// The formats in which a process is exported.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { portableSvg } from "interlock/diagram.js";
import { textFormats } from "../editor/export.jsx";

const LARGEST_PICTURE = 8000;
const MARGIN = 20;

async function svg(editor) {
  // A line may have been broken in the middle of an emoji.
  const text = portableSvg((await editor.modeler.saveSVG()).svg).toWellFormed();
  const drawing = new DOMParser().parseFromString(text, "image/svg+xml");
  const root = drawing.documentElement;
  const { x, y, width, height } = root.viewBox.baseVal;
  const box = [x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN].map(Math.round);
  root.setAttribute("viewBox", box.join(" "));
  root.setAttribute("width", box[2]);
  root.setAttribute("height", box[3]);
  return new XMLSerializer().serializeToString(drawing);
}

async function png(editor) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(await svg(editor))}`;
  await image.decode();
  const scale = Math.min(2, LARGEST_PICTURE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/** A picture shows one plane, where a file has one for each diagram and each collapsed subprocess. */
function otherPlanes(editor) {
  const open = editor.get("canvas").getRootElement().di;
  const planes = editor.modeler.getDefinitions().diagrams.map(({ plane }) => plane);
  const others = planes.filter((plane) => plane !== open && plane?.bpmnElement && plane.planeElement?.length);
  return others.map(({ bpmnElement }) => {
    const what = is(bpmnElement, "bpmn:SubProcess") ? "The inside of" : "The diagram of";
    return `${what} '${editor.titleOf(bpmnElement.id)}'. Open it to export its picture`;
  });
}

const picture = (draw) => async (editor) => ({ content: await draw(editor), leftOut: otherPlanes(editor) });

export const FORMATS = [
  ...textFormats("BPMN"),
  { label: "SVG", suffix: "svg", hint: "a picture that scales", write: picture(svg) },
  { label: "PNG", suffix: "png", hint: "a picture for slides", write: picture(png) },
];
