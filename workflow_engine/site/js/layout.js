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

/** The file with each lane, node and flow drawn. What was drawn already moves only to make room for the rest. */
export async function withLayout(xml) {
  let document = parse(xml);
  const drawn = drawings(document);
  const visible = all(document, BPMN, "*").filter((e) => isNode(e) || e.localName === "sequenceFlow");
  const missing = visible.filter((element) => !drawn.has(idOf(element)));
  const hasLanes = all(document, BPMN, "lane").every((lane) => drawn.has(idOf(lane)));
  if (drawn.size && !missing.length && hasLanes) return xml;

  const isBlank = missing.length === visible.length;
  if (isBlank) {
    // A model too broken for the library is still drawn, node by node, so that it can be repaired.
    document = await laidOutAnew(document).catch(() => withDiagrams(document, []));
    if (!all(document, BPMNDI, "BPMNPlane").length)
      for (const process of all(document, BPMN, "process")) addPlane(document, idOf(process));
  }
  // Most files lack nothing, and their pages need not load this code.
  const { drawMissing } = await import("interlock/layout/missing.js");
  const changed = await drawMissing(document);
  return changed || isBlank ? serialise(document) : xml;
}
