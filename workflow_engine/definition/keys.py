"""Which keys and which events each kind of node takes."""

from collections.abc import Collection, Iterable

from workflow_engine.definition.limits import MAX_ID_LENGTH
from workflow_engine.definition.model import ACTIVITIES, CONTAINERS, EVENTS, TASKS, EventType, Kind, Node
from workflow_engine.spelling import nearest

MESSAGE_TASKS = frozenset({Kind.SEND_TASK, Kind.RECEIVE_TASK})
HANDLER_TASKS = frozenset({Kind.SERVICE_TASK, Kind.SEND_TASK, Kind.BUSINESS_RULE_TASK})
THROWING = frozenset({Kind.THROW, Kind.END, Kind.SEND_TASK})

_KINDS_BY_KEYS: dict[str, Iterable[Kind]] = {
    "id kind label description lane unsupported": Kind,
    "events": EVENTS | MESSAGE_TASKS,
    "parallel_multiple": {Kind.START, Kind.CATCH, Kind.BOUNDARY},
    "attached_to": {Kind.BOUNDARY},
    "interrupting": {Kind.START, Kind.BOUNDARY},
    "output": {Kind.END},
    "inputs outputs": EVENTS | ACTIVITIES,
    "for_each loop compensated_by start_quantity completion_quantity": ACTIVITIES - {Kind.EVENT_SUBPROCESS},
    "variables nodes edges": CONTAINERS,
    "handler effect timeout retry": HANDLER_TASKS | THROWING,
    "accept rule requires verifies into": TASKS,
    "expression": {Kind.SCRIPT_TASK},
    "decision": {Kind.BUSINESS_RULE_TASK},
    "process": {Kind.CALL_ACTIVITY},
    "assignee groups due form": {Kind.USER_TASK},
    "instantiate": {Kind.RECEIVE_TASK, Kind.EVENT_BASED_GATEWAY},
    "activation": {Kind.COMPLEX_GATEWAY},
}
KINDS_WITH_KEY = {key: frozenset(kinds) for keys, kinds in _KINDS_BY_KEYS.items() for key in keys.split()}

_E = EventType
TRIGGERS = frozenset({_E.MESSAGE, _E.SIGNAL, _E.TIMER, _E.CONDITION})
EVENTS_OF_KIND = {
    Kind.START: TRIGGERS | {_E.ERROR, _E.ESCALATION, _E.COMPENSATE},
    Kind.CATCH: TRIGGERS | {_E.LINK},
    Kind.BOUNDARY: TRIGGERS | {_E.ERROR, _E.ESCALATION, _E.COMPENSATE, _E.CANCEL},
    Kind.THROW: frozenset({_E.MESSAGE, _E.SIGNAL, _E.ESCALATION, _E.COMPENSATE, _E.LINK}),
    Kind.END: frozenset(EventType) - {_E.TIMER, _E.CONDITION, _E.LINK},
    Kind.SEND_TASK: frozenset({_E.MESSAGE}),
    Kind.RECEIVE_TASK: frozenset({_E.MESSAGE}),
}

_OTHER_NAMES = {
    "name": "label",
    "title": "label",
    "type": "kind",
    "retries": "retry",
    "maxretries": "retry",
    "from": "source",
    "to": "target",
    "default": "default_value",
    "defaultvalue": "default",
    "options": "choices",
    "candidategroups": "groups",
    "duedate": "due",
}
_DEFAULTS = {key: field.default for key, field in Node.model_fields.items()}


def misplaced_keys(node: Node) -> list[str]:
    """The keys that a node sets although its kind does not take them."""
    return sorted(
        key
        for key in node.model_fields_set
        if node.kind not in KINDS_WITH_KEY[key] and getattr(node, key) != _DEFAULTS[key]
    )


def keys_of(kind: Kind) -> list[str]:
    """What can be written on a node of this kind, the short forms of its events included."""
    own = [key for key, kinds in KINDS_WITH_KEY.items() if kind in kinds]
    return own + [type_.value for type_ in EventType if type_ in EVENTS_OF_KIND.get(kind, ())]


def meant_key(written: str, keys: Collection[str]) -> str | None:
    """The key that was misspelt, or that another tool calls so."""
    if (usual := _OTHER_NAMES.get(written.lower().replace("_", ""))) in keys:
        return usual
    return nearest(written[:MAX_ID_LENGTH], keys)


def has_event(node: Node, type_: EventType) -> bool:
    return any(event.type is type_ for event in node.events)


def spoken(kind: Kind) -> str:
    """A kind as a sentence names it: 'a service task', 'an end event'."""
    words = kind.replace("_", " ") + (" event" if kind in EVENTS else "")
    return f"{'an' if words[0] in 'ei' else 'a'} {words}"
