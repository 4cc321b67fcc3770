// The extension vocabularies of docs/bpmn-files.md, as bpmn-js needs them.
import zeebe from "zeebe-bpmn-moddle/resources/zeebe.json";

const attributes = (type, names) => names.split(" ").map((name) => ({ name, type, isAttr: true }));
const texts = (names) => attributes("String", names);
const flags = (names) => attributes("Boolean", names);
const on = (base, name, ...properties) => ({
  name,
  isAbstract: true,
  extends: [base],
  properties: properties.flat(),
});
const element = (name, ...properties) => ({ name, superClass: ["Element"], properties: properties.flat() });

const interlock = {
  name: "Interlock",
  prefix: "interlock",
  uri: "urn:interlock:bpmn:1",
  xml: { tagAlias: "lowerCase" },
  types: [
    on("bpmn:Process", "ProcessSettings", texts("completion onIncident")),
    on(
      "bpmn:FlowNode",
      "NodeSettings",
      texts("effect timeout backoff maxBackoff accept rule requires verifies into output"),
      flags("intent implied noInputs noOutputs"),
    ),
    on("bpmn:TimerEventDefinition", "TimerSettings", texts("zone"), flags("cron")),
    on("bpmn:MultiInstanceLoopCharacteristics", "LoopSettings", texts("until")),
    on("zeebe:InputOutputParameter", "MappingSettings", texts("json")),
    element("Variable", texts("name type defaultValue description"), flags("required")),
    element("Field", texts("name type label description default min max choices"), flags("required")),
  ],
};

export const moddleExtensions = { zeebe, interlock };
