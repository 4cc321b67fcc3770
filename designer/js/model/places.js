// A `Place` stands for a BPMN object that holds settings and may not exist yet. The object is created on
// the first write and removed when it is empty again. Each write is one step to undo.
import { getBusinessObject, is } from "bpmn-js/lib/util/ModelUtil";
import { ancestors, contentsOf } from "./elements.js";

const isBlank = (value) => value === undefined || value === "" || value === false || value?.length === 0;
const isEmpty = (object) =>
  Object.keys(object.$attrs).length === 0 &&
  Object.entries(object).every(([key, value]) => key === "$type" || key === "id" || isBlank(value));

/** Runs several changes as one step of the undo history. */
export class Batch {
  static $inject = ["commandStack"];

  constructor(commandStack) {
    commandStack.register("batch", { preExecute: ({ changes }) => changes() });
    this.run = (changes) => commandStack.execute("batch", { changes });
  }
}

class Place {
  /** `find` gives the object if there is one, `attach` adds a new one, `detach` takes it away. */
  constructor(context, { type, find, attach, detach }) {
    Object.assign(this, { context, type, find, attach, detach });
  }

  create(type, properties = {}) {
    return this.context.services.get("bpmnFactory").create(type, properties);
  }

  batch(changes) {
    this.context.services.get("batch").run(changes);
  }

  ensure() {
    if (!this.find()) this.attach(this.create(this.type));
    return this.find();
  }

  get(name) {
    return this.find()?.get(name);
  }

  update(properties) {
    if (!this.find() && Object.values(properties).every(isBlank)) return;
    this.batch(() => {
      const object = this.ensure();
      const { element, services } = this.context;
      services.get("modeling").updateModdleProperties(element, object, properties);
      if (isEmpty(object)) this.detach?.(object);
    });
  }

  /** A binding is what a field edits: a value, and a way to set it. */
  attribute(name) {
    const set = (value) => this.update({ [name]: isBlank(value) ? undefined : value });
    return { value: this.get(name), set };
  }

  /** The text of an expression element, such as a flow's condition. */
  body(name) {
    const expression = (body) => this.adopt(this.create("bpmn:FormalExpression", { body }));
    const set = (body) => this.batch(() => this.update({ [name]: body ? expression(body) : undefined }));
    return { value: this.get(name)?.body, set };
  }

  adopt(child) {
    child.$parent = this.ensure();
    return child;
  }

  /** The place of an object that exists already. */
  at(object) {
    return new Place(this.context, { find: () => object });
  }

  child(name, type) {
    return new Place(this.context, {
      type,
      find: () => this.get(name),
      attach: (child) => this.update({ [name]: this.adopt(child) }),
      detach: () => this.update({ [name]: undefined }),
    });
  }

  list(name, type) {
    const everything = () => this.get(name) ?? [];
    const objects = () => everything().filter((object) => is(object, type));
    const insert = (object) =>
      this.batch(() => this.update({ [name]: [...everything(), this.adopt(object)] }));
    return {
      objects,
      insert,
      places: () => objects().map((object) => this.at(object)),
      add: (properties, subtype = type) => insert(this.create(subtype, properties)),
      remove: (object) => this.update({ [name]: everything().filter((other) => other !== object) }),
      swap: (a, b) => this.update({ [name]: everything().map((o) => (o === a ? b : o === b ? a : o)) }),
    };
  }

  first({ objects, insert, remove }, type) {
    return new Place(this.context, { type, find: () => objects()[0], attach: insert, detach: remove });
  }

  extensions(type) {
    return this.child("extensionElements", "bpmn:ExtensionElements").list("values", type);
  }

  extension(type) {
    return this.first(this.extensions(type), type);
  }

  documentation() {
    const type = "bpmn:Documentation";
    return this.first(this.list("documentation", type), type).attribute("text");
  }

  /** A message, signal, error or escalation. One that others use too is copied before it is changed. */
  referenced(name, type) {
    const definitions = this.at(ancestors(this.find()).at(-1));
    const roots = definitions.list("rootElements", type);
    const attach = (object) => {
      roots.insert(object);
      this.update({ [name]: object });
    };
    const detach = (object) => {
      this.update({ [name]: undefined });
      roots.remove(object);
    };
    const place = new Place(this.context, { type, find: () => this.get(name), attach, detach });
    const own = () => {
      const shared = place.find();
      if (!shared || usersOf(definitions.find(), name, shared).length < 2) return;
      attach(this.context.services.get("moddleCopy").copyElement(shared, this.create(type)));
    };
    /** The binding that `select` picks from the referenced object. */
    return (select) => ({
      value: select(place).value,
      set: (value) =>
        this.batch(() => {
          own();
          select(place).set(value);
        }),
    });
  }
}

function usersOf(definitions, name, object) {
  const elements = definitions.rootElements.flatMap(contentsOf);
  const holders = elements.flatMap((element) => [element, ...(element.eventDefinitions ?? [])]);
  return holders.filter((holder) => holder[name] === object);
}

/** The place of an element on the canvas. `services` is the modeler or its injector. */
export function placeOf(services, element) {
  return new Place({ services, element }, { find: () => getBusinessObject(element) });
}
