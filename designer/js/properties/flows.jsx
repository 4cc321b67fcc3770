import { is } from "bpmn-js/lib/util/ModelUtil";
import { takesConditions, titleOf } from "../model/elements.js";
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

/** The branches of this flow's gateway in the order tried, or none if their order makes no difference. */
function orderedBranches(editor, flow) {
  const tried = is(flow.source, "bpmn:ExclusiveGateway")
    ? editor.get("branchOrder").triedAt(flow.source)
    : [];
  return tried.length > 1 && tried.includes(flow) ? tried : [];
}

function Reorder({ flow }) {
  const { editor } = useSelected();
  const branches = orderedBranches(editor, flow);
  const tool = (offset, icon, label) => {
    const other = branches[branches.indexOf(flow) + offset];
    return other && <Tool {...{ icon, label }} onClick={() => editor.get("branchOrder").swap(flow, other)} />;
  };
  return (
    <div class="row-tools">
      {tool(-1, "arrow-up", "Try this branch earlier")}
      {tool(1, "arrow-down", "Try this branch later")}
    </div>
  );
}

export function Flow() {
  const { editor, element, place } = useSelected();
  if (!takesConditions(element.source) && !place.get("conditionExpression")) return null;
  const branches = orderedBranches(editor, element);
  return (
    <Group title="When to take this flow" essential>
      <Condition
        flow={element}
        help={'True or false, such as approved, or status = "open" and amount > 0.'}
      />
      {branches.length > 0 && (
        <div class="setting-card">
          Branch {branches.indexOf(element) + 1} of {branches.length}. The first that holds is taken.
          <Reorder flow={element} />
        </div>
      )}
    </Group>
  );
}

const RULES = {
  "bpmn:ExclusiveGateway":
    "The branches are tried in this order. Only the first whose condition holds is taken.",
  "bpmn:InclusiveGateway": "Every branch whose condition holds is taken.",
  "bpmn:ComplexGateway": "Every branch whose condition holds is taken.",
};

function Branches() {
  const { editor, element } = useSelected();
  const flows = editor.get("branchOrder").branchesOf(element);
  return (
    <Group title="Branches" essential>
      <p class="hint">
        {flows.length > 1
          ? RULES[element.type]
          : "Draw two or more flows out of this gateway to choose between them."}
      </p>
      {flows.map((flow, index) => (
        <fieldset class="row-card" key={flow} aria-label={`To ${titleOf(flow.target)}`}>
          <h4>
            {orderedBranches(editor, flow).length > 0 && `${index + 1}. `}To {titleOf(flow.target)}
          </h4>
          <Condition flow={flow} />
          <Reorder flow={flow} />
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
