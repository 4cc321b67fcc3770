// The geometry of the diagram that is showing, for whatever has to find a free place on it.
import { getLabel } from "bpmn-js/lib/util/LabelUtil";
import { around } from "interlock/layout/geometry.js";
import { place, placeMarks } from "interlock/layout/labels.js";
import { Scene } from "interlock/layout/scene.js";
import { captionOf } from "interlock/layout/text.js";

const BEFORE_DECORATIONS = 5000;
const BADGE = { width: 20, height: 20 };

/** Everything about an element that the scene and its arcs depend on. A step's name is not among it. */
function addFacts(facts, element) {
  const { businessObject: object, x, y, width, height } = element;
  facts.push(
    object,
    object.id,
    object.default,
    element.parent,
    element.hidden,
    element.collapsed,
    x,
    y,
    width,
    height,
  );
  for (const point of element.waypoints ?? []) facts.push(point.x, point.y);
  if (element.type.endsWith("Task"))
    facts.push(object.get("interlock:requires"), object.get("interlock:verifies"));
  else facts.push(getLabel(element), captionOf(object), element.source, element.target);
}

export class CanvasScene {
  static $inject = ["eventBus", "canvas", "elementRegistry"];
  isStale = true;
  facts = [];

  constructor(eventBus, canvas, elementRegistry) {
    Object.assign(this, { canvas, elementRegistry });
    eventBus.on(["import.done", "commandStack.changed", "root.set"], BEFORE_DECORATIONS, () => {
      this.isStale = true;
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

  /**
   * The scene as of the last change, with its captions and numbers. It stays the same object until something
   * moves, so that typing stays quick.
   */
  get() {
    if (!this.isStale) return this.latest;
    const root = this.canvas.getRootElement();
    const facts = [root];
    for (const element of this.elementRegistry.getAll()) if (element.parent) addFacts(facts, element);
    const isSame =
      facts.length === this.facts.length && facts.every((fact, index) => fact === this.facts[index]);
    if (!isSame) this.latest = this.marked(root);
    Object.assign(this, { facts, isStale: false });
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
