// Adds to a scene the elements that it lacks.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { across, around, boxOf, end, grown, X, Y } from "interlock/layout/geometry.js";
import { sizesOf } from "interlock/layout/labels.js";
import { findPlace, findPlaceOnBorder } from "interlock/layout/placing.js";
import { makeRoom } from "interlock/layout/room.js";
import { route } from "interlock/layout/router.js";
import { ancestorsOf, endsOf, HEADER, isBand } from "interlock/layout/scene.js";
import { captionOf } from "interlock/layout/text.js";

const LANE = 140;
const GROUP_PADDING = 16;
const SIZES = [
  ["bpmn:Event", 36, 36],
  ["bpmn:Gateway", 50, 50],
  ["bpmn:SubProcess", 200, 140],
  ["bpmn:Activity", 100, 80],
  ["bpmn:TextAnnotation", 140, 40],
  ["bpmn:DataStoreReference", 50, 50],
  ["bpmn:Participant", 600, 60],
  ["bpmn:BaseElement", 36, 50],
];

/** The length of flow that a name or a condition needs. */
function leadOf(flow) {
  const [text, mark] = flow?.name ? [flow.name] : [flow && captionOf(flow), "caption"];
  return text?.trim() ? sizesOf({ owner: {}, text, mark })[0].width + 24 : 0;
}

export class Completion {
  /** `links` are the flows and associations to draw once both of their ends are. */
  constructor(scene, links) {
    this.scene = scene;
    this.links = links;
    this.from = Map.groupBy(links, (link) => endsOf(link)[0]);
    this.to = Map.groupBy(links, (link) => endsOf(link)[1]);
  }

  /** Each node is placed after one that leads to it, so that a chain of new nodes runs straight. */
  addNodes(objects, sizeOf = () => undefined) {
    const waiting = [...objects];
    const isReady = (object) => {
      const needed = [object.attachedToRef, ...ancestorsOf(object)];
      return !needed.some((it) => it && waiting.includes(it));
    };
    const follows = (object) => this.scene.get(object.attachedToRef) || this.linkFromDrawn(object);
    const leads = (object) => this.from.get(object)?.some((link) => this.scene.get(endsOf(link)[1]));
    const starts = (object) => !this.to.has(object);
    while (waiting.length) {
      let next;
      for (const test of [follows, leads, starts, () => true])
        next ??= waiting.find((it) => test(it) && isReady(it));
      next ??= waiting[0];
      waiting.splice(waiting.indexOf(next), 1);
      this.addNode(next, sizeOf(next));
    }
  }

  linkFromDrawn(object) {
    return this.to.get(object)?.find((link) => this.scene.get(endsOf(link)[0]));
  }

  /** The first drawn element that a node leads to, through other new ones. */
  successorOf(object) {
    const reached = new Set([object]);
    for (const each of reached) {
      if (this.scene.get(each)) return this.scene.get(each);
      for (const link of this.from.get(each) ?? []) reached.add(endsOf(link)[1]);
    }
    return undefined;
  }

  addNode(object, size) {
    const { scene } = this;
    for (const lane of this.lanesOf(object)) if (!scene.get(lane)) this.addLane(lane);
    const [, width, height] = SIZES.find(([type]) => is(object, type));
    const shape = { object, width, height, ...size };
    scene.relate([shape]);
    const link = this.linkFromDrawn(object);
    const neighbours = {
      before: link && scene.get(endsOf(link)[0]),
      after: this.successorOf(object),
      lead: leadOf(link),
    };
    const box = (shape.host ? findPlaceOnBorder : findPlace)(scene, shape, neighbours);
    this.added(scene.addShape(object, box, { isExpanded: true }));
    this.connect([...(this.to.get(object) ?? []), ...(this.from.get(object) ?? [])]);
  }

  added(item) {
    if (!item.points) this.scene.relate([item]);
    const label = this.scene.labels.at(-1);
    if (label?.owner === item) label.isLoose = true;
  }

  /** The lanes that hold a node, from the outside in. */
  lanesOf(object) {
    const within = (set) =>
      (set?.lanes ?? []).flatMap((lane) => {
        const inner = within(lane.childLaneSet);
        return inner.length || lane.flowNodeRef?.includes(object) ? [lane, ...inner] : [];
      });
    return within(object.$parent.laneSets?.[0]);
  }

  /** A new lane goes under the others of its pool. The first one takes all of it. */
  addLane(object) {
    const { scene } = this;
    const lane = { object };
    scene.relate([lane]);
    const siblings = scene.shapes.filter((it) => it.kind === "lane" && it.object.$parent === object.$parent);
    const { parent } = lane;
    if (!siblings.length && !(parent && isBand(parent))) return;
    const axis = (siblings[0] ?? parent).along;
    const side = across(axis);
    let box;
    if (siblings.length) {
      const last = siblings.reduce((a, b) => (end(b, side) > end(a, side) ? b : a));
      const [before, border] = [boxOf(last), end(last, side)];
      const inner = scene.shapes.filter(
        (it) =>
          isBand(it) &&
          end(it, side) === border &&
          (it === last || ancestorsOf(it.object).includes(last.object)),
      );
      makeRoom(scene, side, border - 1, LANE);
      for (const it of inner) it[side.size] -= LANE;
      box = { ...before, [side.start]: border, [side.size]: LANE };
    } else
      box = {
        ...boxOf(parent),
        [axis.start]: parent[axis.start] + HEADER,
        [axis.size]: parent[axis.size] - HEADER,
      };
    this.added(scene.addShape(object, box, { isHorizontal: axis !== Y }));
  }

  /** A group is drawn around the shapes that it held. */
  addGroup(object, members, size) {
    const shapes = members.flatMap((it) => this.scene.get(it) ?? []);
    if (!shapes.length) return this.addNode(object, size);
    const labels = this.scene.labels.filter((it) => shapes.includes(it.owner));
    this.added(this.scene.addShape(object, grown(around([...shapes, ...labels]), GROUP_PADDING)));
  }

  /** Routes are only drafts at first, which keep later nodes out of the way. */
  connect(links = this.links) {
    const { scene } = this;
    for (const link of links) {
      const [source, target] = endsOf(link).map((it) => scene.get(it));
      if (scene.get(link) || !source || !target) continue;
      const line = scene.addLine(
        link,
        [source, target].map((it) => it.points?.[0] ?? { [X.start]: it.x, y: it.y }),
      );
      Object.assign(line, { points: route(scene, line), isLoose: true });
      this.added(line);
    }
  }
}
