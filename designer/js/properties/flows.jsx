import { is } from "bpmn-js/lib/util/ModelUtil";
import { chooses, titleOf } from "../model/elements.js";
import { placeOf } from "../model/places.js";
import { useSelected } from "./context.js";
import { Expression } from "./expression.jsx";
import { Check, Group, Tool } from "./fields.jsx";

function Condition({ flow, help }) {
  const { editor } = useSelected();
  const [place, source] = [placeOf(editor.modeler, flow), flow.source];
  const condition = place.body("conditionExpression");
  const isDefault = source.businessObject.default === flow.businessObject;
  const setDefault = (on) =>
    place.batch(() => {
      if (on) condition.set(undefined);
      editor.get("modeling").updateProperties(source, { default: on ? flow.businessObject : undefined });
    });
  return (
    <>
      {!isDefault && <Expression label="Condition" example="amount > 1000" help={help} bind={condition} />}
      <Check label="Take this when no other condition holds" bind={{ value: isDefault, set: setDefault }} />
    </>
  );
}

export function Flow() {
  const { element, place } = useSelected();
  if (!chooses(element.source) && !place.get("conditionExpression")) return null;
  return (
    <Group title="When to take this flow" essential>
      <Condition
        flow={element}
        help={'True or false, such as approved, or status = "open" and amount > 0.'}
      />
    </Group>
  );
}

const RULES = {
  "bpmn:ExclusiveGateway": "Only the first branch whose condition holds is taken.",
  "bpmn:InclusiveGateway": "Every branch whose condition holds is taken.",
  "bpmn:ComplexGateway": "Every branch whose condition holds is taken.",
};

function Branches() {
  const { element, place } = useSelected();
  const scope = place.at(element.businessObject.$parent).list("flowElements", "bpmn:SequenceFlow");
  const outgoing = place.list("outgoing", "bpmn:SequenceFlow");
  const flows = outgoing
    .objects()
    .map((object) => element.outgoing.find((flow) => flow.businessObject === object))
    .filter(Boolean);
  const swap = (a, b) =>
    place.batch(() => {
      for (const list of [scope, outgoing]) list.swap(a.businessObject, b.businessObject);
    });
  return (
    <Group title="Branches" essential>
      <p class="hint">
        {flows.length > 1
          ? RULES[element.type]
          : "Draw two or more flows out of this gateway to choose between them."}
      </p>
      {flows.map((flow, index) => (
        <fieldset class="row-card" key={flow} aria-label={`To ${titleOf(flow.target)}`}>
          <h4>To {titleOf(flow.target)}</h4>
          <Condition flow={flow} />
          <div class="row-tools">
            {index > 0 && is(element, "bpmn:ExclusiveGateway") && (
              <Tool
                icon="arrow-up"
                label="Try this branch earlier"
                onClick={() => swap(flow, flows[index - 1])}
              />
            )}
          </div>
        </fieldset>
      ))}
    </Group>
  );
}

export function StartsProcess() {
  const { place } = useSelected();
  return (
    <Check
      label="Starts a new instance"
      help="Use this in place of a start event."
      bind={place.attribute("instantiate")}
    />
  );
}

export function Gateway() {
  const { element, place } = useSelected();
  if (is(element, "bpmn:ParallelGateway")) {
    return (
      <p class="settings-note">Waits for every incoming flow, then starts every outgoing one at once.</p>
    );
  }
  if (is(element, "bpmn:EventBasedGateway")) {
    return (
      <Group title="Race" essential>
        <p class="hint">Waits for the events that follow it. The first to happen wins.</p>
        <StartsProcess />
      </Group>
    );
  }
  return (
    <>
      {is(element, "bpmn:ComplexGateway") && (
        <Group title="Joining" essential>
          <Expression
            label="Go on when"
            example="activationCount >= 2"
            help="Left empty, it waits for every branch that can still arrive."
            names={["activationCount"]}
            bind={place.body("activationCondition")}
          />
        </Group>
      )}
      <Branches />
    </>
  );
}
