// Plays a run on the diagram: a token walks the flows, and what it has passed stays lit.
import { svg } from "../svg.js";

const STEP_MS = 450;
const LONGEST_MS = 9000;
const LONGEST_TRAVEL_MS = 1400;

const prefersNoMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export class Trace {
  static $inject = ["eventBus", "canvas", "elementRegistry"];
  marks = [];

  constructor(eventBus, canvas, elementRegistry) {
    Object.assign(this, { canvas, elementRegistry });
    eventBus.on(["commandStack.changed", "import.parse.start"], () => this.stop());
  }

  /** `ids` are nodes and flows in order; `lastId` is marked at the end. */
  play(ids, lastId) {
    this.stop();
    const steps = ids.map((id) => this.elementRegistry.get(id)).filter(Boolean);
    const still = prefersNoMotion();
    const pace = still ? 0 : Math.min(STEP_MS, LONGEST_MS / steps.length);
    const advance = () => {
      this.token?.remove();
      const element = steps.shift();
      if (!element) return this.mark(this.elementRegistry.get(lastId), "trace-end");
      this.mark(element, "trace-passed");
      if (element.waypoints && !still && this.isShown(element)) this.walk(element, pace);
      this.timer = setTimeout(advance, element.waypoints ? pace : pace / 3);
    };
    advance();
  }

  /** Sends a token along flows, one after another, without highlighting them. Returns how long that takes. */
  travel(ids) {
    this.stop();
    const flows = ids.map((id) => this.elementRegistry.get(id)).filter((flow) => this.isShown(flow));
    if (prefersNoMotion()) return 0;
    const pace = Math.min(STEP_MS, LONGEST_TRAVEL_MS / flows.length);
    const duration = pace * flows.length;
    const advance = () => {
      this.token?.remove();
      if (!flows.length) return;
      this.walk(flows.shift(), pace);
      this.timer = setTimeout(advance, pace);
    };
    advance();
    return duration;
  }

  isShown(element) {
    return element && !element.hidden && this.canvas.findRoot(element) === this.canvas.getRootElement();
  }

  mark(element, marker) {
    if (!element) return;
    this.canvas.addMarker(element, marker);
    this.marks.push([element, marker]);
  }

  walk(flow, duration) {
    this.token = svg("circle", { r: 8, class: "trace-token" });
    this.token.style.offsetPath = `path("M${flow.waypoints.map(({ x, y }) => `${x} ${y}`).join("L")}")`;
    this.canvas.getLayer("trace", 2).append(this.token);
    this.token.animate({ offsetDistance: ["0%", "100%"] }, { duration, fill: "forwards" });
  }

  stop() {
    clearTimeout(this.timer);
    this.token?.remove();
    for (const [element, marker] of this.marks.splice(0)) {
      if (this.elementRegistry.get(element.id) === element) this.canvas.removeMarker(element, marker);
    }
  }
}
