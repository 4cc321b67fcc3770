"""Names that the reader and the writer share."""

from workflow_engine.definition.bpmn.xml import BPMN, INTERLOCK
from workflow_engine.definition.model import EventType, Kind


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def camel(key: str) -> str:
    first, *rest = key.split("_")
    return first + "".join(word.title() for word in rest)


_IRREGULAR = {
    Kind.START: "startEvent",
    Kind.END: "endEvent",
    Kind.CATCH: "intermediateCatchEvent",
    Kind.THROW: "intermediateThrowEvent",
    Kind.BOUNDARY: "boundaryEvent",
    Kind.INTENT_TASK: "sendTask",
    Kind.SUBPROCESS: "subProcess",
    Kind.EVENT_SUBPROCESS: "subProcess",
}
TAG_OF_KIND = {kind: BPMN + _IRREGULAR.get(kind, camel(kind)) for kind in Kind}
AD_HOC = f"{BPMN}adHocSubProcess"
KIND_OF_TAG = {
    **{
        tag: kind
        for kind, tag in TAG_OF_KIND.items()
        if kind not in (Kind.INTENT_TASK, Kind.EVENT_SUBPROCESS)
    },
    f"{BPMN}manualTask": Kind.TASK,
    AD_HOC: Kind.SUBPROCESS,
}
KIND_OF_GLOBAL_TASK = {
    f"{BPMN}globalTask": Kind.TASK,
    f"{BPMN}globalManualTask": Kind.TASK,
    f"{BPMN}globalUserTask": Kind.USER_TASK,
    f"{BPMN}globalScriptTask": Kind.SCRIPT_TASK,
    f"{BPMN}globalBusinessRuleTask": Kind.BUSINESS_RULE_TASK,
}
SEQUENCE_FLOW = f"{BPMN}sequenceFlow"

TAG_OF_EVENT = {
    type_: f"{BPMN}{'conditional' if type_ is EventType.CONDITION else type_}EventDefinition"
    for type_ in EventType
}
EVENT_OF_TAG = {tag: type_ for type_, tag in TAG_OF_EVENT.items()}
NAME_ATTRIBUTES = {
    EventType.MESSAGE: "name",
    EventType.SIGNAL: "name",
    EventType.ERROR: "errorCode",
    EventType.ESCALATION: "escalationCode",
}
"""Events that refer to a root element, and the attribute there that holds the name or code."""
TIMER_TAGS = {"duration": f"{BPMN}timeDuration", "date": f"{BPMN}timeDate", "cycle": f"{BPMN}timeCycle"}

TEXT_ATTRIBUTES = {key: INTERLOCK + key for key in ("timeout", "rule", "unsupported")}
"""Node keys that are an attribute as they stand."""
IMPLIED = f"{INTERLOCK}implied"
"""Marks a boundary event that only spells out `compensated_by`."""
JSON = f"{INTERLOCK}json"


def compensation_key(activity_id: str) -> str:
    """The layout key of an implied compensation boundary event."""
    return f"compensation:{activity_id}"


def completed_at_least(until: int | str) -> str:
    """The completion condition that stands for `until: any` or a number."""
    return f"numberOfCompletedInstances >= {1 if until == 'any' else until}"
