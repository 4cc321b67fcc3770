// The geometry of the diagram that is showing, for whatever has to find a free place on it.
import { around } from "interlock/layout/geometry.js";
import { place, placeMarks } from "interlock/layout/labels.js";
import { Scene } from "interlock/layout/scene.js";

const BEFORE_DECORATIONS = 5000;
const BADGE = { width: 20, height: 20 };

export class CanvasScene {
  static $inject = ["eventBus", "canvas", "elementRegistry"];

  constructor(eventBus, canvas, elementRegistry) {
    Object.assign(this, { canvas, elementRegistry });
    eventBus.on(["import.done", "commandStack.changed", "root.set"], BEFORE_DECORATIONS, () => {
      this.latest = null;
    });
  }

  /** A scene of its own, which is right even in the middle of a command. It has no captions or numbers. */
  read(root) {
    const isDrawn = (it) => it.parent && !it.hidden && !it.labelTarget && this.canvas.findRoot(it) === root;
    return new Scene(this.elementRegistry.filter(isDrawn).map((element) => element.di));
  }

  marked(root) {
    const scene = this.read(root);
    placeMarks(scene);
    return scene;
  }

  /** The scene as of the last change, with its captions and numbers. The decorations share it. */
  get() {
    this.latest ??= this.marked(this.canvas.getRootElement());
    return this.latest;
  }

  /** The position of a badge's overlay: on the corner of a shape, or on a flow and clear of every label. */
  badgePosition(element) {
    if (!element.waypoints) return { top: -10, left: element.width - 10 };
    const root = this.canvas.findRoot(element);
    const scene = root === this.canvas.getRootElement() ? this.get() : this.marked(root);
    const badge = { owner: scene.get(element.businessObject), mark: "badge", ...BADGE };
    if (!badge.owner) return { top: 0, left: 0 };
    place(scene, badge);
    const { x, y } = around(element.waypoints);
    return { top: badge.y - y, left: badge.x - x };
  }
}
