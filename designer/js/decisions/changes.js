// Which parts of the open file another text of it changes.
import { Reconciliation } from "../model/reconcile.js";

const is = (object, ...types) => types.some((type) => object?.$instanceOf?.(type));

export const isCell = (object) =>
  is(object, "dmn:UnaryTests", "dmn:LiteralExpression") && is(object.$parent, "dmn:DecisionRule");
const isLogic = (object) => object.$parent?.decisionLogic === object;
const isInTable = (object) => is(object, "dmn:DecisionRule", "dmn:InputClause", "dmn:OutputClause");
const REQUIREMENTS = ["informationRequirement", "knowledgeRequirement", "authorityRequirement"];
const isDrawn = (object) =>
  is(object, "dmn:DRGElement", "dmn:Artifact", "dmndi:DMNShape", "dmndi:DMNEdge") ||
  REQUIREMENTS.some((name) => object.$parent?.[name]?.includes(object));

export const requirementsOf = (element) => REQUIREMENTS.flatMap((name) => element[name] ?? []);

function closest(object, matches) {
  let found = object;
  while (found && !matches(found)) found = found.$parent;
  return found;
}

/** The cell, rule, column, table, formula, element or shape that an object is a part of. */
const partOf = (object) =>
  closest(object, (it) => !it.$parent || isCell(it) || isInTable(it) || isLogic(it) || isDrawn(it));

const drawingsIn = (definitions) => definitions.dmnDI?.diagrams?.[0]?.diagramElements ?? [];

/** dmn-js gives each element its shape as `di`, which is not in the file. `work` sees the model without that. */
function withoutDi(definitions, work) {
  const elements = [...(definitions.drgElement ?? []), ...(definitions.artifact ?? [])];
  for (const object of [definitions, ...elements, ...elements.flatMap(requirementsOf)]) delete object.di;
  try {
    return work();
  } finally {
    const link = (object, value) =>
      Object.defineProperty(object, "di", { value, writable: true, configurable: true });
    link(definitions, definitions.dmnDI?.diagrams?.[0]);
    for (const di of drawingsIn(definitions).toReversed()) if (di.dmnElementRef) link(di.dmnElementRef, di);
  }
}

/** A decision that was given a new id still has its table or formula. */
function formerIds(open, { rootElement, elementsById }) {
  const decisions = ({ drgElement = [] }) => drgElement.filter((it) => it.decisionLogic?.id);
  const owners = new Map(decisions(open).map(({ id, decisionLogic }) => [decisionLogic.id, id]));
  const known = new Set(open.drgElement?.map(({ id }) => id));
  const pairs = decisions(rootElement).map(({ id, decisionLogic }) => [id, owners.get(decisionLogic.id)]);
  return new Map(pairs.filter(([id, former]) => former && !known.has(id) && !elementsById[former]));
}

export class Changes {
  /** The parts that change and stay. */
  parts = new Set();
  /** The decisions whose name, id, table or formula changes. */
  decisions = new Set();
  /** Whether the overview changes in more than a name. */
  isDrawn = false;

  /** `parsed` is what moddle has read from the other text. */
  constructor(definitions, parsed) {
    this.definitions = definitions;
    const reconcile = () =>
      new Reconciliation(definitions, parsed.rootElement, formerIds(definitions, parsed));
    this.reconciliation = withoutDi(definitions, reconcile);
    for (const [object, names] of this.reconciliation.changes) {
      // A requirement is drawn as an arrow of its own.
      const isOwn = names.some((name) => !REQUIREMENTS.includes(name));
      const part = partOf(object);
      if (isOwn) this.parts.add(part);
      const decision = closest(part, (it) => is(it, "dmn:Decision", "dmn:BusinessKnowledgeModel"));
      if (isOwn && decision && (part === decision || !isDrawn(part))) this.decisions.add(decision);
      else if (!decision) this.isDrawn = true;
    }
  }

  removes(object) {
    return this.reconciliation.removed.has(object);
  }

  touches(part) {
    return this.parts.has(part) || this.removes(part);
  }

  /** Whether one of these properties of an object changes. */
  sets(object, ...names) {
    return names.some((name) => this.reconciliation.changes.get(object)?.includes(name));
  }

  /** What is new, and then what has changed. */
  get places() {
    const { fresh, partners } = this.reconciliation;
    return [...fresh.filter((object) => !partners.has(object)), ...this.parts].filter(({ id }) => id);
  }

  apply() {
    withoutDi(this.definitions, () => this.reconciliation.apply());
  }
}
