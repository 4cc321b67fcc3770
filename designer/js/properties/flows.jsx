import { is } from "bpmn-js/lib/util/ModelUtil";
import { takesConditions, titleOf } from "../model/elements.js";
import { placeOf } from "../model/places.js";
import { Expression } from "./expression.jsx";
import { Check, Group, Tool, useSelected } from "./fields.jsx";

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
  if (!is(flow.source, "bpmn:ExclusiveGateway")) return [];
  const tried = editor.get("branchOrder").triedAt(flow.source);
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

export function Flow({ editor, element, place }) {
  if (!takesConditions(element.source) && !place.get("conditionExpression")) return null;
  const branches = orderedBranches(editor, element);
  const help = 'True or false, such as approved, or status = "open" and amount > 0.';
  return (
    <Group title="When to take this flow" essential>
      <Condition flow={element} help={help} />
      {branches.length > 0 && (
        <div class="inset setting-card">
          Branch {branches.indexOf(element) + 1} of {branches.length}. The first that holds is taken.
          <Reorder flow={element} />
        </div>
      )}
    </Group>
  );
}

function Branches({ editor, element }) {
  const flows = editor.get("branchOrder").branchesOf(element);
  const rule = is(element, "bpmn:ExclusiveGateway")
    ? "The branches are tried in this order. Only the first whose condition holds is taken."
    : "Every branch whose condition holds is taken.";
  return (
    <Group title="Branches" essential>
      <p class="hint">
        {flows.length > 1 ? rule : "Draw two or more flows out of this gateway to choose between them."}
      </p>
      {flows.map((flow, index) => (
        <fieldset class="inset stack tight row-card" key={flow} aria-label={`To ${titleOf(flow.target)}`}>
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

export function StartsProcess({ place }) {
  const bind = place.attribute("instantiate");
  return <Check label="Starts a new instance" help="Use this in place of a start event." bind={bind} />;
}

export function Gateway({ editor, element, place }) {
  if (is(element, "bpmn:ParallelGateway")) {
    return (
      <p class="settings-note">Waits for every incoming flow, then starts every outgoing one at once.</p>
    );
  }
  if (is(element, "bpmn:EventBasedGateway")) {
    return (
      <Group title="Race" essential>
        <p class="hint">Waits for the events that follow it. The first to happen wins.</p>
        <StartsProcess place={place} />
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
      <Branches {...{ editor, element }} />
    </>
  );
}
