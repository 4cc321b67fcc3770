// Draws the lanes, nodes and lines that a file lacks.
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";
import { Completion } from "interlock/layout/completion.js";
import { drawings } from "interlock/layout/drawings.js";
import { readFile } from "interlock/layout/file.js";
import { mid, X } from "interlock/layout/geometry.js";
import { sizesOf } from "interlock/layout/labels.js";
import { addLane } from "interlock/layout/lanes.js";
import { endsOf, isLink, scopeOf } from "interlock/layout/scene.js";
import { existingOverlaps, untangle } from "interlock/layout/untangle.js";

/** Gives a label the size that its new words need. It stays where it is, if that is still free. */
function refit(label) {
  const [size] = sizesOf(label);
  Object.assign(label, size, { x: Math.round(mid(label, X) - size.width / 2) });
}

/** `reworded` has the ids of the elements whose words are new. Returns whether the document has changed. */
export async function drawMissing(document, reworded) {
  const [{ pages, objects }, drawn] = [await readFile(document), drawings(document)];
  const missing = new Set([...objects.values()].filter((object) => !drawn.has(object.id)));
  const allLinks = [...objects.values()].filter(isLink);
  let changed = false;
  for (const page of pages) {
    const { scene } = page;
    const shows = (scope) =>
      is(scope, "bpmn:SubProcess") && missing.has(scope) ? shows(scope.$parent) : page.shows(scope);
    const lacking = (type) => [...missing].filter((object) => is(object, type) && shows(scopeOf(object)));
    const [lanes, nodes] = [lacking("bpmn:Lane"), lacking("bpmn:FlowNode")];
    const isNew = (end) =>
      nodes.includes(end) || (missing.has(end) && is(end, "bpmn:SequenceFlow") && joins(end));
    const joins = (link) => endsOf(link).every((end) => scene.get(end) || isNew(end));
    // Any line follows an end that is placed anew. Messages and data that the author left out stay out.
    const isWanted = (link) =>
      missing.has(link) ? isAny(link, ["bpmn:SequenceFlow", "bpmn:Association"]) : endsOf(link).some(isNew);
    const links = allLinks.filter((link) => isWanted(link) && joins(link));
    const renamed = reworded.flatMap((id) => scene.get(objects.get(id)) ?? []);
    if (![lanes, nodes, links, renamed].flat().length) continue;
    for (const object of [...lanes, ...nodes, ...links]) missing.delete(object);

    const existed = existingOverlaps(scene);
    for (const label of scene.labels) if (!label.mark && renamed.includes(label.owner)) refit(label);
    for (const lane of lanes) addLane(page, lane);
    // A node's place follows from its flows, or from the boundary event that it compensates for.
    const flows = links.filter(
      (link) =>
        is(link, "bpmn:SequenceFlow") || (is(link, "bpmn:Association") && link.sourceRef.attachedToRef),
    );
    new Completion(scene, flows).addNodes(nodes);
    new Completion(scene, links).connect();
    untangle(scene, (item, obstacle) => !renamed.includes(item.owner) && existed(item, obstacle));
    changed = page.write() || changed;
  }
  return changed;
}
