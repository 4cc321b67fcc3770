// Which settings each element has. A hand-made group is a component and a line here.
import { is, isAny } from "bpmn-js/lib/util/ModelUtil";
import { takes, takesHandler } from "../model/attributes.js";
import { extensionsOf, hasForeignSettings, isIntent, isThrow } from "../model/elements.js";
import { BoundaryEvents } from "./boundary-events.jsx";
import { Call } from "./call.jsx";
import { useSelected } from "./context.js";
import { Mapping, Script } from "./data.jsx";
import { Decision, decides } from "./decision.jsx";
import { OtherSettings } from "./declared.jsx";
import { Message, Outcome, Triggers } from "./events.jsx";
import { Compensation, Evidence } from "./evidence.jsx";
import { Group } from "./fields.jsx";
import { Flow, Gateway, StartsProcess } from "./flows.jsx";
import { About, Name, Process, Variables } from "./general.jsx";
import { Handler, Retries } from "./handler.jsx";
import { callsHttp, Http } from "./http.jsx";
import { Quantities, Repetition } from "./repetition.jsx";
import { Assignment, Form } from "./user-task.jsx";

const a =
  (...types) =>
  (element) =>
    isAny(element, types);
const isStep = takes("loop");
const hasTrigger = (element) => element.businessObject.eventDefinitions?.length > 0;
const hasHandler = (element) => extensionsOf(element.businessObject, "zeebe:TaskDefinition").length > 0;
const sendsMessage = (element) =>
  is(element.businessObject.eventDefinitions?.[0], "bpmn:MessageEventDefinition");
const callsHandler = (element) =>
  takesHandler(element) &&
  (hasHandler(element) || !decides(element)) &&
  (!isThrow(element) || hasHandler(element) || sendsMessage(element));
const note = (text) => () => <p class="settings-note">{text}</p>;

function TaskMessage({ element, place }) {
  return (
    <Group title="Message" essential>
      <Message place={place} sends={is(element, "bpmn:SendTask")} />
      {is(element, "bpmn:ReceiveTask") && <StartsProcess />}
    </Group>
  );
}

const SECTIONS = [
  [
    a("bpmn:FlowElement", "bpmn:Participant", "bpmn:Lane", "bpmn:TextAnnotation", "bpmn:MessageFlow"),
    () => (
      <div class="settings-body">
        <Name />
      </div>
    ),
  ],
  [a("bpmn:Process"), Process],
  [
    (e) => e.businessObject.processRef,
    ({ place }) => <Process inPool place={place.at(place.get("processRef"))} />,
  ],
  [a("bpmn:Collaboration"), note("Select a pool to set its process's name and variables.")],
  [
    (e) => ["bpmn:Task", "bpmn:ManualTask"].includes(e.type),
    note(
      "A plain task does no work: the process passes straight through. Change its type to give it to a person or a program.",
    ),
  ],
  [
    isIntent,
    note("Records that something should follow, such as a reminder, for another system to deliver."),
  ],
  [
    hasForeignSettings,
    note(
      "This element has settings from another tool. They are kept, and the YAML view shows what they mean here.",
    ),
  ],
  [a("bpmn:SequenceFlow"), Flow],
  [a("bpmn:Gateway"), Gateway],
  [a("bpmn:Event"), Triggers],
  [takes("output"), Outcome],
  [(e) => a("bpmn:SendTask", "bpmn:ReceiveTask")(e) && !isIntent(e), TaskMessage],
  [takes("decision"), Decision],
  [callsHandler, ({ element }) => <Handler essential={is(element, "bpmn:ServiceTask")} />],
  [callsHttp, Http],
  [takes("assignee"), Assignment],
  [takes("form"), Form],
  [takes("expression"), Script],
  [takes("process"), Call],
  [takes("variables"), Variables],
  [(e) => !callsHttp(e) && (isStep(e) || (isThrow(e) && hasTrigger(e))), () => <Mapping noun="input" />],
  [(e) => isStep(e) || (is(e, "bpmn:CatchEvent") && hasTrigger(e)), () => <Mapping noun="output" />],
  [(e) => isStep(e) && e.parent && !e.businessObject.isForCompensation, BoundaryEvents],
  [callsHandler, Retries],
  [takes("requires"), Evidence],
  [takes("for_each"), Repetition],
  [(e) => isStep(e) && e.parent, Compensation],
  [takes("start_quantity"), Quantities],
  [() => true, OtherSettings],
  [(e) => e.parent && !e.businessObject.processRef, About],
];

export function Settings() {
  const { element, place } = useSelected();
  return SECTIONS.map(
    ([applies, Section]) => Boolean(applies(element)) && <Section {...{ element, place }} />,
  );
}
