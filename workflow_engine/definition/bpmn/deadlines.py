"""Reads and writes a user task's due date, reminders and escalation, and a process's target."""

from typing import Any

from workflow_engine.definition.bpmn import xml
from workflow_engine.definition.bpmn.context import Context
from workflow_engine.definition.bpmn.declared import read_attributes, write_attributes
from workflow_engine.definition.bpmn.editing import add_extension, assign, remove, set_extension
from workflow_engine.definition.bpmn.xml import INTERLOCK, ZEEBE, Element
from workflow_engine.definition.model import Escalate, Node, WorkingTime

_DUE, _REMIND, _ESCALATE, _TARGET = (INTERLOCK + name for name in ("due", "remind", "escalate", "target"))
_SCHEDULE = f"{ZEEBE}taskSchedule"


def read_deadlines(context: Context) -> dict[str, Any]:
    element = context.element
    reminders = (_time(context, entry, "before") for entry in xml.extensions(element, _REMIND))
    fields: dict[str, Any] = {"remind": tuple(filter(None, reminders))}
    if (due := xml.extension(element, _DUE)) is not None:
        fields["due"] = WorkingTime(**read_attributes(context, WorkingTime, due))
        if xml.attribute(xml.extension(element, _SCHEDULE), "dueDate"):
            context.ignore("'dueDate' is ignored, because the task is due after working time. Keep one.")
    if (escalate := xml.extension(element, _ESCALATE)) is not None:
        people = read_attributes(context, Escalate, escalate)
        fields["escalate"] = Escalate(after=_time(context, escalate, "after"), **people)
    return fields


def read_target(context: Context) -> str | WorkingTime | None:
    entry = xml.extension(context.element, _TARGET)
    return None if entry is None else _time(context, entry, "within")


def _time(context: Context, entry: Element, name: str) -> str | WorkingTime | None:
    duration, working = xml.attribute(entry, name), read_attributes(context, WorkingTime, entry)
    if duration and working:
        context.ignore(f"{name}='{duration}' is ignored, because working time is given too. Keep one.")
    return WorkingTime(**working) if working else duration


def write_deadlines(element: Element, node: Node) -> None:
    assign(element, dict.fromkeys(xml.activiti("dueDate")))
    remove(xml.extensions(element, _DUE, _REMIND, _ESCALATE))
    set_extension(element, _SCHEDULE, {"dueDate": node.due if isinstance(node.due, str) else None})
    if isinstance(node.due, WorkingTime):
        write_attributes(add_extension(element, _DUE), node.due, str)
    for time in node.remind:
        _write_time(add_extension(element, _REMIND), "before", time)
    if node.escalate:
        entry = add_extension(element, _ESCALATE)
        _write_time(entry, "after", node.escalate.after)
        write_attributes(entry, node.escalate, str)


def write_target(element: Element, target: str | WorkingTime | None) -> None:
    remove(xml.extensions(element, _TARGET))
    if target:
        _write_time(add_extension(element, _TARGET), "within", target)


def _write_time(entry: Element, name: str, time: str | WorkingTime | None) -> None:
    if isinstance(time, WorkingTime):
        write_attributes(entry, time, str)
    else:
        assign(entry, {name: time})
