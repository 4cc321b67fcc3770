import Modeler from "bpmn-js/lib/Modeler";
import { CreateAppendAnythingModule } from "bpmn-js-create-append-anything";
import minimap from "diagram-js-minimap";
import { Batch } from "../model/places.js";
import { drawingOptions, services } from "./drawing.js";
import { Leftovers } from "./leftovers.js";
import { Lock } from "./lock.js";
import { ProblemMarks } from "./problem-marks.js";
import { ReadableIds } from "./readable-ids.js";
import { References } from "./references.js";
import { TaskEntries } from "./tasks.js";
import { Trace } from "./trace.js";

const features = services({
  batch: Batch,
  leftovers: Leftovers,
  lock: Lock,
  problemMarks: ProblemMarks,
  readableIds: ReadableIds,
  references: References,
  taskEntries: TaskEntries,
  trace: Trace,
});

export function createModeler() {
  return new Modeler(drawingOptions(CreateAppendAnythingModule, minimap, features));
}
