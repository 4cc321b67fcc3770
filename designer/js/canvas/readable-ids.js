// A new step or lane takes its id from its first name and a new flow from its ends, so that YAML and history
// read "approve_order" and "a -> b".
import { is } from "bpmn-js/lib/util/ModelUtil";
import { slug } from "../model/elements.js";

const GENERATED = /^(Activity|Event|Gateway|Lane)_[0-9a-z]{7}$/;
const LAST = 100;

export class ReadableIds {
  static $inject = ["eventBus", "modeling", "moddle"];
  /** Only ids generated on this page are replaced, because other systems may know an older one. */
  fresh = new Set();

  constructor(eventBus, modeling, moddle) {
    Object.assign(this, { modeling, moddle });
    const after = (command, listener) =>
      eventBus.on(`commandStack.${command}.postExecuted`, LAST, ({ context }) => void listener(context));
    let onCanvas = false;
    eventBus.on(["directEditing.activate", "directEditing.deactivate"], ({ type }) => {
      onCanvas = type.endsWith(".activate");
    });
    after("shape.create", ({ shape }) => this.fresh.add(shape.id));
    after("connection.create", ({ connection }) => {
      this.fresh.add(connection.id);
      this.follow(connection);
    });
    after("connection.reconnect", ({ connection }) => this.follow(connection));
    after("element.updateLabel", ({ element, newLabel }) => {
      if (onCanvas) this.offer(element.labelTarget ?? element, newLabel);
    });
    after("element.updateProperties", ({ element, properties }) => {
      if (properties.id) for (const flow of [...element.incoming, ...element.outgoing]) this.follow(flow);
    });
  }

  offer(element, name) {
    const base = slug(name ?? "");
    if (base && this.fresh.has(element.id) && GENERATED.test(element.id)) {
      this.rename(element, base);
    }
  }

  follow(flow) {
    if (!is(flow, "bpmn:SequenceFlow") || !this.fresh.has(flow.id) || !flow.source || !flow.target) return;
    this.rename(flow, `${flow.source.id}_to_${flow.target.id}`.slice(0, 190));
    this.fresh.add(flow.id);
  }

  rename(element, base) {
    let id = base;
    for (let number = 2; id !== element.id && this.moddle.ids.assigned(id); number++)
      id = `${base}_${number}`;
    if (id !== element.id) this.modeling.updateProperties(element, { id });
  }
}
