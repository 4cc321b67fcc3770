// A fresh layout of a whole file, from bpmn-auto-layout.
import { layoutProcess } from "bpmn-auto-layout";
import { compact } from "interlock/layout/compact.js";
import { all, BPMN, idOf, isContainer, parse, reference, serialise } from "interlock/layout/document.js";
import { addPlane, addShape, BPMNDI, drawings } from "interlock/layout/drawings.js";

/** What gets a diagram of its own: the collaboration, and each process that no pool shows. */
export function roots(document) {
  const pools = all(document, BPMN, "participant").filter((pool) => pool.hasAttribute("processRef"));
  const pooled = new Set(pools.map((pool) => reference(pool, "processRef")));
  const alone = all(document, BPMN, "process").filter((process) => !pooled.has(idOf(process)));
  return [...new Set(pools.map((pool) => pool.parentElement)), ...alone];
}

/** The library puts a compensating task under its boundary event only if a flow leads there. */
function compensationsAsFlows(document) {
  const events = new Map(all(document, BPMN, "boundaryEvent").map((event) => [idOf(event), event]));
  for (const association of all(document, BPMN, "association")) {
    const event = events.get(reference(association, "sourceRef"));
    const task = [...(event?.parentElement.children ?? [])].find(
      (it) => idOf(it) === reference(association, "targetRef") && it.hasAttribute("isForCompensation"),
    );
    if (!task || !idOf(association)) continue;
    const flow = document.createElementNS(BPMN, "sequenceFlow");
    for (const name of ["id", "sourceRef", "targetRef"])
      flow.setAttribute(name, reference(association, name));
    association.remove();
    task.removeAttribute("isForCompensation");
    task.after(flow);
  }
}

/** A copy of the file with one root, and without what the library refuses but layout does not need. */
function skeleton(document, root) {
  const copy = document.cloneNode(true);
  const pools = all(root, BPMN, "participant").map((pool) => reference(pool, "processRef"));
  const wanted = new Set([idOf(root), ...pools]);
  const others = [...all(copy, BPMN, "collaboration"), ...all(copy, BPMN, "process")];
  const surplus = [
    ...others.filter((element) => !wanted.has(idOf(element))),
    ...all(copy, BPMN, "extensionElements"),
    ...all(copy, BPMN, "linkEventDefinition"),
    ...all(copy, BPMNDI, "BPMNDiagram"),
  ];
  for (const element of surplus) element.remove();
  compensationsAsFlows(copy);
  const processes = all(copy, BPMN, "process").map(idOf);
  for (const pool of all(copy, BPMN, "participant"))
    if (!processes.includes(reference(pool, "processRef"))) pool.removeAttribute("processRef");
  const ids = new Set(all(copy, BPMN, "*").map(idOf));
  for (const flow of all(copy, BPMN, "messageFlow")) {
    for (const name of ["sourceRef", "targetRef"]) if (!ids.has(flow.getAttribute(name))) flow.remove();
  }
  for (const gateway of all(copy, BPMN, "complexGateway")) {
    const plain = copy.createElementNS(BPMN, "inclusiveGateway");
    plain.setAttribute("id", idOf(gateway));
    plain.append(...all(gateway, BPMN, "incoming"), ...all(gateway, BPMN, "outgoing"));
    gateway.replaceWith(plain);
  }

  // The library collapses each subprocess that it is not told is expanded.
  const drawn = drawings(document);
  const plane = addPlane(copy, idOf(root));
  for (const id of all(copy, BPMN, "*").filter(isContainer).map(idOf)) {
    if (drawn.has(id) && drawn.get(id).getAttribute("isExpanded") !== "true") continue;
    addShape(plane, id, { x: 0, y: 0, width: 350, height: 200 }, { isExpanded: "true" });
  }
  return serialise(copy);
}

/** New BPMNDiagram elements for one root. Rejects when the library cannot lay it out. */
export async function diagramsFor(document, root) {
  const laidOut = parse((await layoutProcess(skeleton(document, root))).xml);
  compact(laidOut);
  return all(laidOut, BPMNDI, "BPMNDiagram").map((diagram) => document.importNode(diagram, true));
}
