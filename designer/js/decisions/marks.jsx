// Colours rules, columns, cells and shapes. It uses a style sheet, because dmn-js replaces its elements.
import { useMemo } from "preact/hooks";
import { decisionIn } from "./modeler.js";

const having = (attribute, element) => element && `[data-${attribute}-id="${CSS.escape(element.id)}"]`;

/** A part is named as the server's findings name it: "rule 3", "input 1", "rule 3, output 1". */
export function selectorOf(decision, part) {
  const table = decision.decisionLogic ?? {};
  const [[, noun, number], cell] = [...part.matchAll(/(\w+) (\d+)/g)];
  const element = table[noun]?.[number - 1];
  if (cell) return having("element", element?.[`${cell[1]}Entry`]?.[cell[2] - 1]);
  return element && (noun === "rule" ? `td${having("row", element)}` : `th${having("col", element)}`);
}

function rulesOf(modeler, within, marks) {
  return marks.flatMap(({ id, parts, tone }) => {
    const decision = decisionIn(modeler, id);
    if (!decision) return [];
    const selectors = parts.map((part) => selectorOf(decision, part));
    if (tone !== "success") selectors.push(`g${having("element", decision)}`);
    return `${within} :where(${selectors.filter(Boolean)}) { --mark: var(--${tone}); }`;
  });
}

/** `marks` are {id, parts, tone}; a later one covers an earlier. Each stays on its rule when the numbers change. */
export function Marks({ modeler, within, marks }) {
  const rules = useMemo(() => rulesOf(modeler, within, marks), [marks]);
  return <style>{rules.join("\n")}</style>;
}

export const matched = (id, rules) => ({ id, parts: rules.map((it) => `rule ${it}`), tone: "success" });
