import { portableSvg } from "interlock/diagram.js";
import { toast } from "interlock/toast.js";

const LARGEST_PICTURE = 8000;
const MARGIN = 20;

async function svg(editor) {
  // A line may have been broken in the middle of an emoji.
  const text = portableSvg((await editor.modeler.saveSVG()).svg).toWellFormed();
  const picture = new DOMParser().parseFromString(text, "image/svg+xml");
  const root = picture.documentElement;
  const { x, y, width, height } = root.viewBox.baseVal;
  const box = [x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN].map(Math.round);
  root.setAttribute("viewBox", box.join(" "));
  root.setAttribute("width", box[2]);
  root.setAttribute("height", box[3]);
  return new XMLSerializer().serializeToString(picture);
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

export async function yaml(editor) {
  const request = { xml: await editor.xml(), previous: editor.state.yaml, layout: true };
  const answer = await editor.server.call("yaml", request);
  if (answer.dropped.length)
    toast(`Left out, since what they were about is gone:\n${answer.dropped.join("\n")}`, "warning");
  return answer.yaml;
}

export const FORMATS = [
  { label: "BPMN", suffix: "bpmn", hint: "for other modelling tools", write: (editor) => editor.xml() },
  { label: "YAML", suffix: "yaml", hint: "for a repository", write: yaml },
  { label: "SVG", suffix: "svg", hint: "a picture that scales", write: svg },
  { label: "PNG", suffix: "png", hint: "a picture for slides", write: png },
];

export async function download(editor, { suffix, write }) {
  try {
    const href = URL.createObjectURL(new Blob([await write(editor)]));
    Object.assign(document.createElement("a"), {
      href,
      download: `${editor.state.draft.definitionId}.${suffix}`,
    }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } catch (error) {
    toast(error.message, "danger");
  }
}
