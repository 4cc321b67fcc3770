// Evidence and compensation: proving that a step worked, and undoing it.

import { is } from "bpmn-js/lib/util/ModelUtil";
import { takesHandler } from "../model/attributes.js";
import { isCompensation, isIntent, processOf, tasksOf } from "../model/elements.js";
import { freeSpot } from "./boundary-events.jsx";
import { AttributeGroup, choicesOf, idList } from "./declared.jsx";
import { Expression } from "./expression.jsx";
import { Choice, Group, Several } from "./fields.jsx";

export function Evidence({ element, place }) {
  const [accept, requires, verifies] = ["accept", "requires", "verifies"].map((name) =>
    place.attribute(`interlock:${name}`),
  );
  const others = tasksOf(processOf(element)).filter((task) => task !== element.businessObject);
  const canVerify = takesHandler(element) || is(element, "bpmn:UserTask") || verifies.value;
  const verifiable = others.filter((it) => takesHandler(it) && it.$parent === element.businessObject.$parent);
  const isSet = accept.value || requires.value || verifies.value;
  return (
    <AttributeGroup group="evidence" title="Evidence" essential={isIntent(element)} set={isSet}>
      <Several
        label="Requires"
        help="It starts only once these steps have succeeded, and while what they read is unchanged."
        options={choicesOf(others)}
        bind={idList(requires)}
      />
      {canVerify && (
        <Choice
          label="Verifies"
          help="It checks that the step before it really took effect, even when that step's answer was lost."
          options={{ "": "Nothing", ...choicesOf(verifiable) }}
          bind={verifies}
        />
      )}
      {(!isIntent(element) || accept.value) && (
        <Expression
          label="Counts as success when"
          example="result.confirmed"
          help="An answer alone is not success. If this is false, nothing after it starts."
          names={verifies.value ? ["result", "attempt"] : ["result"]}
          bind={accept}
        />
      )}
    </AttributeGroup>
  );
}

export function Compensation({ editor, element, place }) {
  const modeling = editor.get("modeling");
  if (place.get("isForCompensation"))
    return <p class="settings-note">This step runs only to undo another one.</p>;
  const boundary = element.attachers.find(isCompensation);
  const leadsToHandler = (line) => is(line, "bpmn:Association") && is(line.target, "bpmn:Activity");
  const current = boundary?.outgoing.find(leadsToHandler)?.target;
  const isLoose = (shape) =>
    ![...shape.incoming, ...shape.outgoing].some((line) => is(line, "bpmn:SequenceFlow"));
  const candidates = element.parent.children.filter(
    (it) => it !== element && is(it, "bpmn:Activity") && !it.businessObject.triggeredByEvent && isLoose(it),
  );
  const bottom = element.y + element.height;
  const set = (id) =>
    place.batch(() => {
      if (boundary) modeling.removeElements([boundary]);
      if (!id) return;
      const trigger = { type: "bpmn:BoundaryEvent", eventDefinitionType: "bpmn:CompensateEventDefinition" };
      const event = modeling.createShape(trigger, freeSpot(editor, element), element, { attach: true });
      const spot = { x: element.x + element.width + 60, y: bottom + 100 };
      const handler =
        candidates.find((it) => it.id === id) ??
        modeling.createShape({ type: "bpmn:ServiceTask" }, spot, element.parent);
      if (id === "+") {
        modeling.updateLabel(handler, `Undo ${place.get("name") ?? ""}`.trim());
        editor.get("readableIds").offer(handler, handler.businessObject.name);
      }
      modeling.connect(event, handler);
    });
  return (
    <Group title="Undoing" set={current}>
      <Choice
        label="Undone by"
        help="Runs when a transaction is cancelled or compensation is thrown, if this step had finished."
        options={{ "": "Nothing", ...choicesOf(candidates), "+": "A new step…" }}
        bind={{ value: current?.id, set }}
      />
    </Group>
  );
}
