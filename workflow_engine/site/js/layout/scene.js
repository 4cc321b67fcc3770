// What one diagram shows, as plain geometry. It is read from bpmn-moddle's objects, which both a file and
// the canvas have, and changing it changes neither.
import { getExternalLabelBounds, getLabel, isLabelExternal } from "bpmn-js/lib/util/LabelUtil";
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";
import { across, boxOf, centre, grown, mid, X, Y } from "interlock/layout/geometry.js";
import { captionBox, captionOf, nameSize } from "interlock/layout/text.js";

/** The width of the strip that holds the name of a pool or a lane. */
export const HEADER = 30;

/** "box" is any other solid shape: a step, a note or data. */
const KINDS = [
  ["bpmn:Event", "event"],
  ["bpmn:Gateway", "gateway"],
  ["bpmn:Participant", "pool"],
  ["bpmn:Lane", "lane"],
  ["bpmn:Group", "group"],
];

export const isBand = ({ kind }) => kind === "pool" || kind === "lane";
export const isFrame = (shape) => isBand(shape) || shape.kind === "subprocess";
export const isSolid = (shape) => !isFrame(shape) && shape.kind !== "group";
export const isRound = ({ kind }) => kind === "event" || kind === "gateway";
export const isInside = (shape, frame) =>
  Boolean(shape?.parent) && (shape.parent === frame || isInside(shape.parent, frame));
export const ancestorsOf = ({ $parent }) => ($parent ? [$parent, ...ancestorsOf($parent)] : []);

export const scopeOf = (object) =>
  ancestorsOf(object).find((it) => isAny(it, ["bpmn:FlowElementsContainer", "bpmn:Collaboration"]));
export const isLink = (object) =>
  isAny(object, ["bpmn:SequenceFlow", "bpmn:MessageFlow", "bpmn:Association", "bpmn:DataAssociation"]);

/** The two elements that a flow or an association joins. */
export function endsOf(object) {
  if (is(object, "bpmn:DataInputAssociation")) return [object.sourceRef?.[0], object.$parent];
  if (is(object, "bpmn:DataOutputAssociation")) return [object.$parent, object.targetRef];
  return [object.sourceRef, object.targetRef];
}

/** Lines of one kind may share a stretch if they fork from one shape, or else merge into one. */
export const areRelated = (a, b) =>
  a.kind === b.kind && a.kind !== "evidence" && (a.source === b.source) !== (a.target === b.target);

/** The name of a pool or a lane runs across it: in its header, or in the middle of a pool that is empty. */
function bandTitle(band) {
  const [axis, side] = [band.along, across(band.along)];
  if (!band.object.name?.trim()) return null;
  const { width, height } = nameSize(band.object.name, band[band.isEmpty ? axis.size : side.size], true);
  const middle = { ...centre(band), ...(!band.isEmpty && { [axis.start]: band[axis.start] + HEADER / 2 }) };
  const isLevel = (axis === X) === band.isEmpty;
  const depth = Math.max(HEADER, height);
  return isLevel ? grown(boxOf(middle), width / 2, depth / 2) : grown(boxOf(middle), depth / 2, width / 2);
}

/** The room that the name of a frame takes inside it. */
export function titleBox(frame) {
  if (isBand(frame)) return bandTitle(frame);
  const { object, y, width } = frame;
  const caption = captionOf(object);
  if (!object.name && !caption) return null;
  const size = caption ? captionBox(caption, width, width, 1) : nameSize(object.name, width - 14, true);
  return { x: mid(frame, X) - size.width / 2, y: y + 6, width: size.width, height: size.height + 2 };
}

/** A name that stands beside its element, where bpmn-js draws it. The box is that of the words alone. */
function labelOf(owner, di) {
  const text = isLabelExternal(owner.object) && getLabel({ businessObject: owner.object });
  if (!text?.trim?.()) return null;
  const bounds = getExternalLabelBounds(di, {
    ...owner,
    businessObject: owner.object,
    waypoints: owner.points,
  });
  const room = di.label?.bounds?.width > 0 ? bounds.width : nameSize(text, 90).width;
  const { width, height } = nameSize(text, room);
  return {
    owner,
    text,
    x: mid(bounds, X) - width / 2,
    y: bounds.y,
    width,
    height,
    margin: (room - width) / 2,
  };
}

export class Scene {
  /** Each is a box with its `object` and `kind`, and perhaps the `parent`, `lane` and `host` shapes. */
  shapes = [];
  /** Each has its `object`, `kind`, `points`, `source` and `target`. An association can end on a line. */
  lines = [];
  /** Each is a box with an `owner`. Captions and branch numbers, which no file stores, have a `mark`. */
  labels = [];
  byObject = new Map();

  /** `drawings` are the BPMNShape and BPMNEdge objects that show together. */
  constructor(drawings) {
    const known = drawings.filter((di) => di.bpmnElement);
    for (const di of known) if (di.bounds) this.addShape(di.bpmnElement, di.bounds, di);
    this.relate(this.shapes);
    const edges = known.filter((di) => di.waypoint?.length > 1);
    const isAssociation = (di) => is(di.bpmnElement, "bpmn:Association");
    for (const di of edges.sort((a, b) => isAssociation(a) - isAssociation(b))) {
      const points = di.waypoint.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
      this.addLine(di.bpmnElement, points, di);
    }
  }

  get(object) {
    return this.byObject.get(object);
  }

  addShape(object, bounds, di = {}) {
    const isOpen = di.isExpanded && is(object, "bpmn:SubProcess");
    const kind = isOpen ? "subprocess" : (KINDS.find(([type]) => is(object, type))?.[1] ?? "box");
    const shape = { object, kind, along: di.isHorizontal === false ? Y : X };
    for (const [name, value] of Object.entries(boxOf(bounds))) shape[name] = Math.round(value);
    shape.isEmpty = kind === "pool" && !object.processRef;
    return this.add(this.shapes, shape, di);
  }

  addLine(object, points, di = {}) {
    const [source, target] = endsOf(object).map((it) => this.get(it));
    if (!source || !target) return undefined;
    const kind = is(object, "bpmn:SequenceFlow")
      ? "sequence"
      : is(object, "bpmn:MessageFlow")
        ? "message"
        : "association";
    return this.add(this.lines, { object, kind, points, source, target }, di);
  }

  add(list, item, di) {
    list.push(item);
    this.byObject.set(item.object, item);
    const label = labelOf(item, di);
    if (label) this.labels.push(label);
    return item;
  }

  /** Takes a shape out, with its label and its lines. */
  remove(item) {
    this.byObject.delete(item.object);
    this.shapes = this.shapes.filter((it) => it !== item);
    this.lines = this.lines.filter((it) => it !== item);
    this.labels = this.labels.filter((it) => it.owner !== item);
    for (const line of this.lines) if (line.source === item || line.target === item) this.remove(line);
  }

  /** Finds the `parent`, the innermost `lane` and the `host` of each shape. They may be yet to be added. */
  relate(shapes) {
    const bands = this.shapes.filter(isBand);
    const pools = new Map(bands.map((it) => [it.object.processRef, it]));
    const lanes = bands
      .filter((it) => it.kind === "lane")
      .sort((a, b) => b.width * b.height - a.width * a.height);
    const laneOf = new Map(lanes.flatMap((lane) => (lane.object.flowNodeRef ?? []).map((it) => [it, lane])));
    const isScope = (object) => isAny(object, ["bpmn:FlowElementsContainer", "bpmn:Lane"]);
    for (const shape of shapes) {
      const frames = ancestorsOf(shape.object)
        .filter(isScope)
        .map((it) => this.get(it) ?? pools.get(it));
      shape.parent = frames.find((it) => it && isFrame(it));
      shape.lane = laneOf.get(shape.object);
      shape.host = this.get(shape.object.attachedToRef);
    }
  }

  /** Returns a function that puts everything back where it is now. */
  remember() {
    const boxes = [...this.shapes, ...this.labels].map((it) => [it, { ...it }]);
    const routes = this.lines.map((line) => [line, { points: line.points, isLoose: line.isLoose }]);
    return () => {
      for (const [item, state] of [...boxes, ...routes]) Object.assign(item, state);
    };
  }
}

/** The innermost frame that a shape has to stay in. */
export const frameOf = ({ parent, lane }) => (lane && (!parent || isInside(lane, parent)) ? lane : parent);
