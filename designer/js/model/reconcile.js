// Makes the open model equal to a newly read one, and keeps the objects that are in both. The canvas and
// the panel refer to those objects, so what has not changed need not be drawn again.

/** Moddle's own properties. */
const IGNORED = new Set(["$type", "$parent", "$model", "$descriptor", "$instanceOf", "$attrs", "get", "set"]);

const NONE = [];

const isObject = (value) => Boolean(value?.$type);
const isBlank = (value) => value === undefined || value === null || (Array.isArray(value) && !value.length);
/** A virtual property is derived from others, and is not in the file. */
const isStored = ({ $descriptor }, name) =>
  !IGNORED.has(name) && !$descriptor.propertiesByName?.[name]?.isVirtual;
const namesOf = (object) => Object.getOwnPropertyNames(object).filter((name) => isStored(object, name));
/** Moddle makes references non-enumerable, so the enumerable properties hold what an object contains. */
function childrenAt(object, name) {
  const value = object[name];
  if (Array.isArray(value)) return value.filter(isObject);
  return isObject(value) ? [value] : NONE;
}
const idOf = (object) => (object.$descriptor.isGeneric ? undefined : object.id);

export function descendants(object, found = []) {
  found.push(object);
  for (const name of Object.keys(object))
    for (const child of childrenAt(object, name)) descendants(child, found);
  return found;
}

export class Reconciliation {
  /** The open object that stands for each new one. */
  partners = new Map();
  /** The names of the properties that differ, for each open object that has any. */
  changes = new Map();

  /** `formerIds` maps the new ids of renamed objects to their ids in the open model. */
  constructor(open, fresh, formerIds = new Map()) {
    const opened = descendants(open);
    this.fresh = descendants(fresh);
    this.partners.set(fresh, open);
    const byId = new Map(opened.slice(1).map((object) => [idOf(object), object]));
    for (const object of this.fresh.slice(1).filter(idOf)) {
      const id = formerIds.get(object.id) ?? object.id;
      if (byId.get(id)?.$type !== object.$type) continue;
      this.partners.set(object, byId.get(id));
      byId.delete(id);
    }
    for (const object of this.fresh) if (this.partners.has(object)) this.pairUnnamedChildren(object);
    for (const [object, partner] of this.partners) this.compare(object, partner);
    const kept = new Set(this.partners.values());
    /** The open objects that the new model lacks. */
    this.removed = new Set(opened.filter((object) => !kept.has(object)));
  }

  /** Children without ids are paired with their namesakes first, then their equals, and otherwise in order. */
  pairUnnamedChildren(object) {
    for (const name of Object.keys(object)) {
      if (typeof object[name] !== "object") continue;
      const unnamed = (parent) => childrenAt(parent, name).filter((child) => !idOf(child));
      const fresh = unnamed(object);
      const open = fresh.length ? unnamed(this.partners.get(object)) : [];
      const sameType = (a, b) => a.$type === b.$type;
      const equal = (a, b) => JSON.stringify(a) === JSON.stringify(b);
      const namesake = (a, b) => sameType(a, b) && a.name !== undefined && a.name === b.name;
      for (const matches of open.length === fresh.length
        ? [namesake, sameType]
        : [equal, namesake, sameType]) {
        for (const child of fresh.filter((it) => !this.partners.has(it))) {
          const index = open.findIndex((other) => matches(child, other));
          if (index >= 0) this.partners.set(child, open.splice(index, 1)[0]);
        }
      }
    }
  }

  /** Returns a value of the new model as it will be in the open one. */
  adopted(value) {
    return Array.isArray(value) ? value.map((it) => this.adopted(it)) : (this.partners.get(value) ?? value);
  }

  compare(object, partner) {
    const differs = (name) => {
      const [wanted, actual] = [this.adopted(object[name]), partner[name]];
      if (isBlank(wanted) || isBlank(actual)) return isBlank(wanted) !== isBlank(actual);
      if (!Array.isArray(wanted)) return wanted !== actual;
      return wanted.length !== actual.length || wanted.some((it, index) => it !== actual[index]);
    };
    const names = namesOf(object).filter(differs);
    for (const name of namesOf(partner)) if (!Object.hasOwn(object, name) && differs(name)) names.push(name);
    if (JSON.stringify(object.$attrs) !== JSON.stringify(partner.$attrs)) names.push("$attrs");
    if (names.length) this.changes.set(partner, names);
  }

  apply() {
    for (const object of this.fresh) {
      const target = this.adopted(object);
      for (const name of target === object ? namesOf(object) : (this.changes.get(target) ?? []))
        this.copy(object, target, name);
      if (object.$parent) target.$parent = this.adopted(object.$parent);
    }
  }

  copy(object, target, name) {
    if (name === "$attrs") {
      for (const key of Object.keys(target.$attrs)) delete target.$attrs[key];
      Object.assign(target.$attrs, object.$attrs);
    } else if (!Object.hasOwn(object, name)) delete target[name];
    else {
      const descriptor = Object.getOwnPropertyDescriptor(object, name);
      Object.defineProperty(target, name, { ...descriptor, value: this.adopted(object[name]) });
    }
  }
}
