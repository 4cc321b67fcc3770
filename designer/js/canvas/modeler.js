import Modeler from "bpmn-js/lib/Modeler";
import { CreateAppendAnythingModule } from "bpmn-js-create-append-anything";
import minimap from "diagram-js-minimap";
import { keepXmlComments } from "../editor/xml-comments.js";
import { Batch } from "../model/places.js";
import { avoidOverlap } from "./avoid-overlap.js";
import { branchNumbers } from "./branch-numbers.js";
import { BranchOrder } from "./branch-order.js";
import { behaviours, drawingOptions, services } from "./drawing.js";
import { Lock } from "./lock.js";
import { preserveConditions } from "./preserve-conditions.js";
import { preserveForeignXml } from "./preserve-foreign-xml.js";
import { ProblemMarks } from "./problem-marks.js";
import { ReadableIds } from "./readable-ids.js";
import { removeOnReplace } from "./remove-unused-settings.js";
import { routeAroundShapes } from "./route-around-shapes.js";
import { RunMarks } from "./run-marks.js";
import { OthersSelections } from "./selections.js";
import { TaskEntries } from "./task-entries.js";
import { Trace } from "./trace.js";
import { updateReferences } from "./update-references.js";

const MODULES = [
  CreateAppendAnythingModule,
  minimap,
  services({ batch: Batch, branchOrder: BranchOrder, lock: Lock, readableIds: ReadableIds }),
  services({ problemMarks: ProblemMarks, runMarks: RunMarks, trace: Trace, taskEntries: TaskEntries }),
  services({ othersSelections: OthersSelections }),
  behaviours(preserveConditions, preserveForeignXml, removeOnReplace, updateReferences),
  behaviours(branchNumbers, routeAroundShapes, avoidOverlap, skipRootDropMarkers),
];

/** Tinting the whole canvas as a place to drop restyles every shape, many times in one drag. */
function skipRootDropMarkers({ canvas }) {
  const addMarker = canvas.addMarker.bind(canvas);
  canvas.addMarker = (element, marker) => {
    if (element !== canvas.getRootElement() || !["new-parent", "drop-ok"].includes(marker))
      addMarker(element, marker);
  };
}

export const createModeler = () => keepXmlComments(new Modeler(drawingOptions(...MODULES)));
