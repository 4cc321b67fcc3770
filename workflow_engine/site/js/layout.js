// Layout for BPMN files that have none, or only part of one. Only the diagram section ever changes.
import { all, BPMN, idOf, isNode, parse, reference, serialise } from "interlock/layout/document.js";
import { addPlane, BPMNDI, drawings } from "interlock/layout/drawings.js";
import { drawMissing } from "interlock/layout/missing.js";

function replaceDiagrams(document, diagrams) {
  for (const old of all(document, BPMNDI, "BPMNDiagram")) old.remove();
  document.documentElement.append(...diagrams);
}

async function freshDiagrams(document) {
  const { diagramsFor, roots } = await import("interlock/layout/automatic.js");
  const diagrams = await Promise.all(roots(document).map((root) => diagramsFor(document, root)));
  return diagrams.flat();
}

/** The file laid out anew. Rejects, with the reason, when that cannot be done. */
export async function tidy(xml) {
  const document = parse(xml);
  replaceDiagrams(document, await freshDiagrams(document));
  return serialise(document);
}

/** The file with each node and flow drawn. What was drawn already stays where it is. */
export async function withLayout(xml) {
  const document = parse(xml);
  const drawn = drawings(document);
  const visible = all(document, BPMN, "*").filter((e) => isNode(e) || e.localName === "sequenceFlow");
  const missing = visible.filter((element) => !drawn.has(idOf(element)));
  if (drawn.size && !missing.length) return xml;

  if (missing.length === visible.length) {
    // A model too broken for the library is still drawn, plainly, so that it can be repaired.
    replaceDiagrams(document, await freshDiagrams(document).catch(() => []));
    const planes = all(document, BPMNDI, "BPMNPlane").map((plane) => reference(plane, "bpmnElement"));
    if (!planes.length)
      for (const process of all(document, BPMN, "process")) addPlane(document, idOf(process));
  }
  drawMissing(document);
  return serialise(document);
}
