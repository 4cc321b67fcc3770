// A fresh layout of a whole file, from bpmn-auto-layout.
import { layoutProcess } from "bpmn-auto-layout";
import { compact } from "interlock/layout/compact.js";
import {
  all,
  BPMN,
  idOf,
  isContainer,
  isNode,
  parse,
  reference,
  serialise,
} from "interlock/layout/document.js";
import { addPlane, addShape, BPMNDI, boundsOf, drawings } from "interlock/layout/drawings.js";
import { contains } from "interlock/layout/geometry.js";

const STAND_IN = "_stand_in_pool";

function withoutPool(document) {
  const pooled = all(document, BPMN, "participant").map((pool) => reference(pool, "processRef"));
  return all(document, BPMN, "process").filter((process) => !pooled.includes(idOf(process)));
}

/** The processes that have no pool, but exchange messages in a collaboration. They show in its diagram. */
function correspondents(collaboration) {
  const flows = all(collaboration, BPMN, "messageFlow");
  const ends = new Set(flows.flatMap((flow) => [reference(flow, "sourceRef"), reference(flow, "targetRef")]));
  const isReached = (process) => all(process, BPMN, "*").some((it) => ends.has(idOf(it)));
  return withoutPool(collaboration.ownerDocument).filter(isReached);
}

/** What gets a diagram of its own: the collaboration, and each process that it does not show. */
export function roots(document) {
  const showsProcess = (collaboration) =>
    correspondents(collaboration).length ||
    all(collaboration, BPMN, "participant").some((pool) => pool.hasAttribute("processRef"));
  const collaborations = all(document, BPMN, "collaboration").filter(showsProcess);
  const shown = collaborations.flatMap(correspondents);
  return [...collaborations, ...withoutPool(document).filter((process) => !shown.includes(process))];
}

/** The library lays out only what is in a pool. These pools are not drawn. */
function addStandInPools(copy, root) {
  const collaboration = all(copy, BPMN, "collaboration").find((it) => idOf(it) === idOf(root));
  for (const process of collaboration ? correspondents(collaboration) : []) {
    const pool = copy.createElementNS(BPMN, "participant");
    pool.setAttribute("id", `${idOf(process)}${STAND_IN}`);
    pool.setAttribute("processRef", idOf(process));
    collaboration.prepend(pool);
  }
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

/** The library draws a node that no lane lists on top of the lanes. It goes where it was, or with a neighbour. */
function assignLanes(process, drawn) {
  const innermost = all(process, BPMN, "lane").filter((lane) => !all(lane, BPMN, "lane").length);
  const lanes = innermost.filter((lane) => !lane.closest("subProcess, transaction, adHocSubProcess"));
  const membersOf = (lane) => all(lane, BPMN, "flowNodeRef").map((it) => [it.textContent.trim(), lane]);
  const laneOf = new Map(lanes.flatMap(membersOf));
  const flows = all(process, BPMN, "sequenceFlow");
  const boxOf = (element) => drawn.has(idOf(element)) && boundsOf(drawn.get(idOf(element)));
  for (const node of lanes.length ? [...process.children].filter(isNode) : []) {
    if (laneOf.has(idOf(node))) continue;
    const flow = flows.find((it) => reference(it, "targetRef") === idOf(node));
    const lane =
      laneOf.get(reference(node, "attachedToRef")) ??
      lanes.find((it) => boxOf(it) && boxOf(node) && contains(boxOf(it), boxOf(node))) ??
      laneOf.get(flow && reference(flow, "sourceRef")) ??
      lanes[0];
    laneOf.set(idOf(node), lane);
    const member = process.ownerDocument.createElementNS(BPMN, "flowNodeRef");
    lane.appendChild(member).textContent = idOf(node);
  }
}

/** The library refuses references that lead nowhere, and complex gateways. */
function makeAcceptable(copy) {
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
}

/** A copy of the file with one root, and without what the library refuses but layout does not need. */
function skeleton(document, root) {
  const copy = document.cloneNode(true);
  addStandInPools(copy, root);
  const isOfRoot = (pool) => idOf(pool.parentElement) === idOf(root);
  const pools = all(copy, BPMN, "participant")
    .filter(isOfRoot)
    .map((pool) => reference(pool, "processRef"));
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
  makeAcceptable(copy);

  const drawn = drawings(document);
  for (const process of all(copy, BPMN, "process")) assignLanes(process, drawn);

  // The library collapses each subprocess that it is not told is expanded.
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
  for (const [id, drawing] of drawings(laidOut)) if (id.endsWith(STAND_IN)) drawing.remove();
  return all(laidOut, BPMNDI, "BPMNDiagram").map((diagram) => document.importNode(diagram, true));
}
