"""Which events may stand where, and what each needs."""

from collections import Counter

from workflow_engine.definition import model
from workflow_engine.definition.graph import TOP, Graph
from workflow_engine.definition.keys import EVENTS_OF_KIND, TRIGGERS, with_article
from workflow_engine.definition.model import THROWING, EventDefinition, EventType, Kind, Node
from workflow_engine.definition.rules.findings import Findings, dangling, error, warning
from workflow_engine.definition.working_time import is_working_time

_WAITING = (Kind.CATCH, Kind.RECEIVE_TASK)


def check(graph: Graph) -> Findings:
    links = Counter(
        (graph.parent[node.id], event.name)
        for node in graph.nodes.values()
        for event in node.events
        if event.type is EventType.LINK and node.kind is Kind.CATCH
    )
    for node in graph.nodes.values():
        for event in node.events if node.kind in EVENTS_OF_KIND else ():
            if event.type not in EVENTS_OF_KIND[node.kind]:
                options = ", ".join(type_ for type_ in EventType if type_ in EVENTS_OF_KIND[node.kind])
                fault = f"{with_article(node.kind).capitalize()} cannot have '{event.type}'"
                yield error("misplaced_event", node.id, event.type, f"{fault}. It takes {options}.")
            elif event.type is EventType.LINK and event.name:
                yield from _link(node, event.name, links[graph.parent[node.id], event.name])
            else:
                yield from _complete(node, event)
                yield from _placed(graph, node, event)
        yield from _by_kind(graph, node)
        if node.kind in model.MESSAGE_TASKS and len(node.events) > 1:
            message = "A task has one message. Use an event for several."
            yield error("misplaced_event", node.id, "events", message)


def _link(node: Node, name: str, catchers: int) -> Findings:
    if catchers != 1:
        fault = "There are several catch events" if catchers else "There is no catch event"
        message = f"{fault} for the link '{name}' on this level. There must be one."
        yield error("link", node.id, "link", message)
    if len(node.events) > 1:
        message = "A link cannot be combined with other events. Split the event."
        yield error("link", node.id, "events", message)


def _complete(node: Node, event: EventDefinition) -> Findings:
    if event.type is EventType.CONDITION and not event.condition:
        yield error("missing_key", node.id, event.type, "The condition is empty. Write when it should fire.")
    elif event.name or (event.type is EventType.MESSAGE and node.handler):
        return
    elif event.type in (EventType.MESSAGE, EventType.SIGNAL, EventType.LINK):
        yield error("missing_key", node.id, event.type, f"The {event.type} has no name. Give it one.")
    elif event.type in (EventType.ERROR, EventType.ESCALATION) and node.kind in THROWING:
        message = f"The {event.type} has no code to catch it by. Give it one."
        yield warning("missing_key", node.id, event.type, message)


def _placed(graph: Graph, node: Node, event: EventDefinition) -> Findings:
    if not node.interrupting and event.type in (EventType.ERROR, EventType.CANCEL):
        message = f"'{event.type}' always interrupts. Remove 'interrupting: false', or use an escalation."
        yield error("misplaced_event", node.id, "interrupting", message)
    if event.timer and is_working_time(event.timer) and _starts_instances(graph, node):
        message = (
            "Working time counts from when a wait begins, and so cannot start a process. "
            "Use a date or a cron schedule, with a catch event for the working time after it."
        )
        yield error("misplaced_event", node.id, event.type, message)
    if event.type is EventType.CANCEL:
        around = [node.attached_to] if node.kind is Kind.BOUNDARY else graph.ancestors(node.id)
        if not any(id_ in graph.nodes and graph.nodes[id_].kind is Kind.TRANSACTION for id_ in around):
            remedy = "Make the subprocess a transaction, or use an error."
            message = f"Only a transaction can be cancelled. {remedy}"
            yield error("misplaced_event", node.id, event.type, message)
    if event.type is EventType.COMPENSATE and event.name:
        if event.name not in graph.nodes:
            yield dangling(node.id, event.type, event.name, graph.nodes)
        elif graph.nodes[event.name].kind not in model.ACTIVITIES or node.kind not in THROWING:
            message = "Only a throw or end event names what to compensate, and that must be an activity."
            yield error("compensation", node.id, event.type, message)


def _starts_instances(graph: Graph, node: Node) -> bool:
    if node.kind is Kind.START:
        return graph.parent[node.id] == TOP
    before = (graph.nodes.get(edge.source) for edge in graph.incoming[node.id])
    return any(it and it.kind is Kind.EVENT_BASED_GATEWAY and it.instantiate for it in before)


def _by_kind(graph: Graph, node: Node) -> Findings:
    if node.kind in (Kind.CATCH, Kind.BOUNDARY) and not node.events:
        message = "There is nothing to wait for. Give it a message, signal or timer."
        yield error("missing_key", node.id, None, message)
    match node.kind:
        case Kind.START:
            yield from _start(graph, node)
        case Kind.BOUNDARY:
            yield from _boundary(graph, node)
        case Kind.EVENT_BASED_GATEWAY:
            yield from _event_gateway(graph, node)
        case Kind.RECEIVE_TASK if not node.events:
            message = "The task names no message to wait for. Give it a message name."
            yield warning("missing_key", node.id, None, message)
        case Kind.EVENT_SUBPROCESS if not graph.start_events(node.id):
            message = "An event subprocess needs a start event with a trigger. Add one."
            yield error("no_start", node.id, None, message)


def _start(graph: Graph, node: Node) -> Findings:
    scope = graph.parent[node.id]
    if scope != TOP and graph.nodes[scope].kind is Kind.EVENT_SUBPROCESS:
        if not node.events:
            message = "The start of an event subprocess needs a trigger, such as a message, timer or error."
            yield error("missing_key", node.id, None, message)
    elif scope != TOP and node.events:
        trigger = node.events[0].type
        fault = f"A subprocess starts when a token arrives, so '{trigger}' is ignored"
        yield warning("ignored", node.id, trigger, f"{fault}. Use an event subprocess.")
    elif caught := [event.type for event in node.events if event.type not in TRIGGERS]:
        message = f"'{caught[0]}' cannot start a process. Put this start event in an event subprocess."
        yield error("misplaced_event", node.id, caught[0], message)


def _boundary(graph: Graph, node: Node) -> Findings:
    host = graph.nodes.get(node.attached_to or "")
    if not node.attached_to:
        message = "A boundary event needs 'attached_to', the id of an activity."
        yield error("missing_key", node.id, None, message)
    elif host is None:
        yield dangling(node.id, "attached_to", node.attached_to, graph.nodes)
    elif host.kind not in model.STEPS:
        message = f"'{host.title}' is {with_article(host.kind)}. Attach the event to a task or a subprocess."
        yield error("bad_attachment", node.id, "attached_to", message)
    elif graph.parent[host.id] != graph.parent[node.id]:
        message = f"'{host.title}' is on another level. List the boundary event beside it."
        yield error("crosses_scope", node.id, "attached_to", message)
    elif node.has_event(EventType.COMPENSATE) and not host.compensated_by:
        remedy = "Associate one with this event, or set 'compensated_by'."
        yield warning("compensation", node.id, None, f"No handler compensates '{host.title}'. {remedy}")


def _event_gateway(graph: Graph, node: Node) -> Findings:
    for edge in graph.outgoing[node.id]:
        target = graph.nodes.get(edge.target)
        if target and (target.kind not in _WAITING or target.has_event(EventType.LINK)):
            remedy = "Lead the gateway to catch events or receive tasks."
            yield error("bad_flow", edge.id, "target", f"'{target.title}' waits for no event. {remedy}")
