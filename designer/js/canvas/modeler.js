import Modeler from "bpmn-js/lib/Modeler";
import { CreateAppendAnythingModule } from "bpmn-js-create-append-anything";
import minimap from "diagram-js-minimap";
import { Batch } from "../model/places.js";
import { AvoidOverlap } from "./avoid-overlap.js";
import { BranchNumbers } from "./branch-numbers.js";
import { BranchOrder } from "./branch-order.js";
import { drawingOptions, services } from "./drawing.js";
import { Lock } from "./lock.js";
import { PreserveConditions } from "./preserve-conditions.js";
import { PreserveForeignXml } from "./preserve-foreign-xml.js";
import { ProblemMarks } from "./problem-marks.js";
import { ReadableIds } from "./readable-ids.js";
import { RemoveUnusedSettings } from "./remove-unused-settings.js";
import { RouteAroundShapes } from "./route-around-shapes.js";
import { RunMarks } from "./run-marks.js";
import { TaskEntries } from "./task-entries.js";
import { Trace } from "./trace.js";
import { UpdateReferences } from "./update-references.js";

const features = services({
  batch: Batch,
  preserveConditions: PreserveConditions,
  branchNumbers: BranchNumbers,
  branchOrder: BranchOrder,
  routeAroundShapes: RouteAroundShapes,
  avoidOverlap: AvoidOverlap,
  preserveForeignXml: PreserveForeignXml,
  removeUnusedSettings: RemoveUnusedSettings,
  lock: Lock,
  problemMarks: ProblemMarks,
  readableIds: ReadableIds,
  updateReferences: UpdateReferences,
  runMarks: RunMarks,
  taskEntries: TaskEntries,
  trace: Trace,
});

/** Tinting the whole canvas as a place to drop restyles every shape, many times in one drag. */
function skipRootDropMarkers(canvas) {
  const addMarker = canvas.addMarker.bind(canvas);
  canvas.addMarker = (element, marker) => {
    if (element !== canvas.getRootElement() || !["new-parent", "drop-ok"].includes(marker))
      addMarker(element, marker);
  };
}

export function createModeler() {
  const modeler = new Modeler(drawingOptions(CreateAppendAnythingModule, minimap, features));
  skipRootDropMarkers(modeler.get("canvas"));
  return modeler;
}
