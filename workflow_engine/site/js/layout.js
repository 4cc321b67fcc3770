// Layout for BPMN files that have none, or only part of one. Only the diagram section ever changes.
import { all, BPMN, commentsIn, idOf, isNode, parse, serialise } from "interlock/layout/document.js";
import { addPlane, BPMNDI, drawings, keepColours } from "interlock/layout/drawings.js";

function withDiagrams(document, diagrams) {
  const copy = document.cloneNode(true);
  for (const old of all(copy, BPMNDI, "BPMNDiagram")) old.replaceWith(...commentsIn(old));
  copy.documentElement.append(...diagrams);
  return copy;
}

async function laidOutAnew(former) {
  const { diagramsFor, roots } = await import("interlock/layout/automatic.js");
  const diagrams = await Promise.all(roots(former).map((root) => diagramsFor(former, root)));
  const document = withDiagrams(former, diagrams.flat());
  const { finish } = await import("interlock/layout/finish.js");
  await finish(document, former);
  keepColours(document, former);
  return document;
}

/** The file laid out anew. Rejects, with the reason, when that cannot be done. */
export const tidy = async (xml) => serialise(await laidOutAnew(parse(xml)));

/** The name and the condition of each element that has its words beside it. */
function wordsIn(document) {
  const labelled = all(document, BPMN, "*").filter((it) =>
    /(Event|Gateway|sequenceFlow)$/.test(it.localName),
  );
  const conditionOf = (element) => all(element, BPMN, "conditionExpression")[0]?.textContent ?? "";
  return new Map(labelled.map((it) => [idOf(it), `${it.getAttribute("name") ?? ""}\n${conditionOf(it)}`]));
}

function rewordedSince(former, document) {
  const [before, now] = [wordsIn(former), wordsIn(document)];
  return [...now.keys()].filter((id) => before.has(id) && before.get(id) !== now.get(id));
}

/**
 * The file with each lane, node and flow drawn. What was drawn already moves only to make room for the rest,
 * and for the names and conditions that are not as they were in the file `former`.
 */
export async function withLayout(xml, former) {
  let document = parse(xml);
  const reworded = former ? rewordedSince(parse(former), document) : [];
  const drawn = drawings(document);
  const visible = all(document, BPMN, "*").filter((e) => isNode(e) || e.localName === "sequenceFlow");
  const missing = visible.filter((element) => !drawn.has(idOf(element)));
  const hasLanes = all(document, BPMN, "lane").every((lane) => drawn.has(idOf(lane)));
  if (drawn.size && !missing.length && hasLanes && !reworded.length) return xml;

  const isBlank = missing.length === visible.length;
  if (isBlank) {
    // A model too broken for the library is still drawn, node by node, so that it can be repaired.
    document = await laidOutAnew(document).catch(() => withDiagrams(document, []));
    if (!all(document, BPMNDI, "BPMNPlane").length)
      for (const process of all(document, BPMN, "process")) addPlane(document, idOf(process));
  }
  // Most files lack nothing, and their pages need not load this code.
  const { drawMissing } = await import("interlock/layout/missing.js");
  const changed = await drawMissing(document, reworded);
  return changed || isBlank ? serialise(document) : xml;
}
