// When an element changes its kind, the settings that the new kind has no field for are removed.
import { is } from "bpmn-js/lib/util/ModelUtil";
import CommandInterceptor from "diagram-js/lib/command/CommandInterceptor";
import { isIntent, takesHandler } from "../model/elements.js";
import { placeOf } from "../model/places.js";

const a = (type) => (element) => is(element, type);

const EXTENSIONS = {
  "zeebe:TaskDefinition": takesHandler,
  "zeebe:Script": a("bpmn:ScriptTask"),
  "zeebe:CalledDecision": a("bpmn:BusinessRuleTask"),
  "zeebe:CalledElement": a("bpmn:CallActivity"),
  "zeebe:AssignmentDefinition": a("bpmn:UserTask"),
  "zeebe:TaskSchedule": a("bpmn:UserTask"),
  "zeebe:UserTask": a("bpmn:UserTask"),
  "interlock:Field": a("bpmn:UserTask"),
  "interlock:Variable": a("bpmn:SubProcess"),
};

const ATTRIBUTES = [
  [["effect", "timeout", "backoff", "maxBackoff"], takesHandler],
  [["requires", "verifies", "accept", "rule", "into"], a("bpmn:Task")],
  [["output"], a("bpmn:EndEvent")],
  [["intent"], isIntent],
];

export function dropLeftovers(services, element) {
  const place = placeOf(services, element);
  for (const [type, applies] of Object.entries(EXTENSIONS)) {
    const list = place.extensions(type);
    if (!applies(element)) for (const object of list.objects()) list.remove(object);
  }
  for (const [names, applies] of ATTRIBUTES) {
    const settings = names.map((name) => place.attribute(`interlock:${name}`));
    if (!applies(element)) for (const setting of settings) if (setting.value) setting.set(undefined);
  }
}

export class Leftovers extends CommandInterceptor {
  static $inject = ["eventBus", "injector"];

  constructor(eventBus, injector) {
    super(eventBus);
    this.postExecute("shape.replace", ({ context: { newShape } }) => {
      if (is(newShape, "bpmn:FlowNode")) dropLeftovers(injector, newShape);
    });
  }
}
