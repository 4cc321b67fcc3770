import Modeler from "bpmn-js/lib/Modeler";
import { CreateAppendAnythingModule } from "bpmn-js-create-append-anything";
import minimap from "diagram-js-minimap";
import { Batch } from "../model/places.js";
import { BranchConditions } from "./branch-conditions.js";
import { BranchNumbers } from "./branch-numbers.js";
import { BranchOrder } from "./branch-order.js";
import { Detours } from "./detours.js";
import { drawingOptions, services } from "./drawing.js";
import { FreePlaces } from "./free-places.js";
import { Keepsakes } from "./keepsakes.js";
import { Leftovers } from "./leftovers.js";
import { Lock } from "./lock.js";
import { ProblemMarks } from "./problem-marks.js";
import { ReadableIds } from "./readable-ids.js";
import { References } from "./references.js";
import { RunMarks } from "./run-marks.js";
import { TaskEntries } from "./tasks.js";
import { Trace } from "./trace.js";

const features = services({
  batch: Batch,
  branchConditions: BranchConditions,
  branchNumbers: BranchNumbers,
  branchOrder: BranchOrder,
  detours: Detours,
  freePlaces: FreePlaces,
  keepsakes: Keepsakes,
  leftovers: Leftovers,
  lock: Lock,
  problemMarks: ProblemMarks,
  readableIds: ReadableIds,
  references: References,
  runMarks: RunMarks,
  taskEntries: TaskEntries,
  trace: Trace,
});

/** Tinting the whole canvas as a place to drop restyles every shape, many times in one drag. */
function spareTheRoot(canvas) {
  const addMarker = canvas.addMarker.bind(canvas);
  canvas.addMarker = (element, marker) => {
    if (element !== canvas.getRootElement() || !["new-parent", "drop-ok"].includes(marker))
      addMarker(element, marker);
  };
}

export function createModeler() {
  const modeler = new Modeler(drawingOptions(CreateAppendAnythingModule, minimap, features));
  spareTheRoot(modeler.get("canvas"));
  return modeler;
}
