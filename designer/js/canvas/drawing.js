// What every canvas of the designer shares.
import BaseRenderer from "diagram-js/lib/draw/BaseRenderer";
import { diagramTheme } from "interlock/diagram.js";
import { moddleExtensions } from "../model/attributes.js";
import { isIntent } from "../model/elements.js";
import { svg } from "../svg.js";
import { captions } from "./captions.js";
import { evidenceLinks } from "./evidence-links.js";
import { lightBackground } from "./imported-colours.js";
import { longNames } from "./long-names.js";
import { CanvasScene } from "./scene.js";

const FLAG = "M9 24V8m0 1c5-3 8 3 14 0v9c-6 3-9-3-14 0";

/** An intent task has a flag where a send task has its envelope: nothing is sent yet. */
class IntentRenderer extends BaseRenderer {
  static $inject = ["eventBus", "bpmnRenderer"];

  constructor(eventBus, bpmnRenderer) {
    super(eventBus, 1500);
    this.bpmnRenderer = bpmnRenderer;
  }

  canRender(element) {
    return isIntent(element);
  }

  drawShape(parent, element, attributes) {
    const outline = this.bpmnRenderer.handlers["bpmn:Task"](parent, element, attributes);
    const style = `fill:none;stroke:${outline.style.stroke};stroke-width:1.4;stroke-linejoin:round`;
    parent.append(svg("path", { d: FLAG, style }));
    return outline;
  }

  getShapePath(shape) {
    return this.bpmnRenderer.getShapePath(shape);
  }
}

/** A diagram-js module from classes, each under its service name. */
export function services(classes) {
  const entries = Object.entries(classes).map(([name, type]) => [name, ["type", type]]);
  return { __init__: Object.keys(classes), ...Object.fromEntries(entries) };
}

/** A diagram-js module from functions that run once. Each takes an object that has every service by name. */
export function behaviours(...functions) {
  const lookUp = (injector) => new Proxy({}, { get: (_, name) => injector.get(name) });
  return { __init__: functions.map((run) => ["injector", (injector) => run(lookUp(injector))]) };
}

const SHARED = [
  services({ intentRenderer: IntentRenderer, canvasScene: CanvasScene }),
  behaviours(evidenceLinks, captions, longNames, lightBackground),
];

export function drawingOptions(...modules) {
  // Marks stay legible on a diagram that is zoomed out.
  const overlays = { defaults: { scale: { min: 0.75 } } };
  return { ...diagramTheme, moddleExtensions, overlays, additionalModules: [...SHARED, ...modules] };
}

/** Fits the diagram at a scale from `smallest` to 1, leaving the first `left` pixels of the canvas free. */
export function fit(canvas, left = 0, smallest = 0) {
  canvas.resized();
  const { inner, outer } = canvas.viewbox(false);
  const margin = 36;
  const [width, height] = [outer.width - left - 2 * margin, outer.height - 2 * margin];
  if (width <= 0 || height <= 0) return;
  const scale = Math.max(smallest, Math.min(1, width / inner.width, height / inner.height));
  // A small diagram starts at the left, with room to grow.
  const centred = Math.max(0, width - inner.width * scale) / 2;
  const spare = left ? Math.min(centred, margin) : centred;
  canvas.viewbox({
    x: inner.x - (left + margin + spare) / scale,
    y: inner.y + inner.height / 2 - outer.height / 2 / scale,
    width: outer.width / scale,
    height: outer.height / scale,
  });
}
