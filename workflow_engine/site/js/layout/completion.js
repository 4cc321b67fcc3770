// Adds to a scene the elements that it lacks.
import { is } from "bpmn-js/lib/util/ModelUtil";
import { findPlaceOnBorder } from "interlock/layout/border.js";
import { around, centre, grown } from "interlock/layout/geometry.js";
import { sizesOf } from "interlock/layout/labels.js";
import { findPlace } from "interlock/layout/placing.js";
import { route } from "interlock/layout/router.js";
import { ancestorsOf, endsOf } from "interlock/layout/scene.js";
import { captionOf } from "interlock/layout/text.js";

const GROUP_PADDING = 16;
const SIZES = [
  ["bpmn:Event", 36, 36],
  ["bpmn:Gateway", 50, 50],
  ["bpmn:SubProcess", 200, 160],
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
    // An association can point at a flow, which has to be drawn first.
    this.links = links.toSorted((a, b) => is(a, "bpmn:Association") - is(b, "bpmn:Association"));
    this.from = Map.groupBy(links, (link) => endsOf(link)[0]);
    this.to = Map.groupBy(links, (link) => endsOf(link)[1]);
  }

  /** Each node is placed after one that leads to it, so that a chain of new nodes runs straight. */
  addNodes(objects, sizes = new Map()) {
    const waiting = new Set(objects);
    const isReady = (object) => {
      const needed = [object.attachedToRef, ...ancestorsOf(object)];
      return !needed.some((it) => waiting.has(it));
    };
    const follows = (object) => this.scene.get(object.attachedToRef) || this.linkFromDrawn(object);
    const leads = (object) => this.from.get(object)?.some((link) => this.scene.get(endsOf(link)[1]));
    const starts = (object) => !this.to.has(object);
    while (waiting.size) {
      let next;
      for (const test of [follows, leads, starts, () => true])
        next ??= [...waiting].find((it) => test(it) && isReady(it));
      next ??= [...waiting][0];
      waiting.delete(next);
      this.addNode(next, sizes.get(next));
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
        [source, target].map((it) => it.points?.[0] ?? centre(it)),
      );
      Object.assign(line, { points: route(scene, line), isLoose: true });
      this.added(line);
    }
  }
}
