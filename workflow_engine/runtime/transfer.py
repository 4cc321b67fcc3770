"""An instance's whole state as JSON-ready data, and the way back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Annotated, Any, get_args

from pydantic import Field, TypeAdapter

from workflow_engine.core import assignment
from workflow_engine.core.outbox import Notice
from workflow_engine.core.records import TABLE_NAMES, Instance, Record, UserTask
from workflow_engine.core.run import RawEvent, Run
from workflow_engine.core.state import Changes
from workflow_engine.decisions import DecisionDefinition
from workflow_engine.definition import ProcessDefinition
from workflow_engine.errors import InvalidInput
from workflow_engine.runtime import arguments, work
from workflow_engine.runtime.kernel import Kernel
from workflow_engine.runtime.streams import transitions
from workflow_engine.store.base import Message, Transition, Write
from workflow_engine.store.codec import FORMAT, check_format, codec_of, to_json

_KINDS = {TABLE_NAMES[kind]: kind for kind in get_args(Record)}
_Events = Annotated[list[RawEvent], Field(min_length=1)]
_History = list[tuple[Annotated[int, Field(gt=0, lt=2**30)], datetime, str | None, _Events]]


def export(kernel: Kernel, instance_id: str) -> dict[str, Any]:
    """With the instances that it has called, and the mail that is on its way to any of them."""
    store = kernel.store
    ids = _family(kernel, instance_id)
    with work.Work(kernel) as held:
        # A notice is in one instance or on its way to it, never both, only while all are locked.
        held.lock(ids)
        while called_meanwhile := [id_ for id_ in _family(kernel, instance_id) if id_ not in ids]:
            held.lock(called_meanwhile)
            ids += called_meanwhile
        runs, held.runs = [held.runs[id_] for id_ in ids if id_ in held.runs], {}
        if not runs:
            raise work.not_found(instance_id)
        messages = {message.id: message for id_ in ids for message in store.mail.waiting_for(id_)}
        data = {
            "format": FORMAT,
            "instances": [_instance(kernel, run) for run in runs],
            **_definitions(kernel, runs),
            "notices": [vars(notice) for notice in store.mail.notices(ids, take=False)],
            "messages": [codec_of(Message).encode(messages[key], {"id"}) for key in sorted(messages)],
        }
        copy: dict[str, Any] = json.loads(to_json(data))
        return copy


def _family(kernel: Kernel, instance_id: str) -> list[str]:
    ids = [instance_id]
    for found in ids:
        ids += kernel.store.instances.children(found)
    return ids


def _instance(kernel: Kernel, run: Run) -> dict[str, Any]:
    history = transitions(kernel, run.instance.id)
    return {
        "instance": codec_of(Instance).encode(run.instance),
        "records": {
            name: list(map(codec_of(table.kind).encode, table.all()))
            for name, table in run.tables()
            if table.size
        },
        "history": [[number, at.isoformat(), actor, events] for number, at, actor, events in history],
    }


def _definitions(kernel: Kernel, runs: list[Run]) -> dict[str, list[dict[str, Any]]]:
    """The processes that the instances run on or may yet call, and the decisions that those name."""
    catalog = kernel.catalog
    found = {
        (r.instance.definition_id, r.instance.definition_digest): catalog.definition_of(r.instance)
        for r in runs
    }
    pending = list(found.values())
    for definition in pending:
        for node in definition.graph.nodes.values():
            called = kernel.store.definitions.current(node.process) if node.process else None
            if called and (key := (called.definition_id, called.digest)) not in found:
                found[key] = catalog.definition(called.definition_id, called.number, called.digest)
                pending.append(found[key])
    named = {node.decision for each in pending for node in each.graph.nodes.values() if node.decision}
    formats = {(id_, it.digest): it.format for id_, _ in found for it in catalog.versions(id_)}
    return {
        "definitions": [
            {"id": id_, "digest": digest, "source": each.source, "format": formats[id_, digest]}
            for (id_, digest), each in found.items()
        ],
        "decisions": [
            {"id": id_, "source": kernel.decisions.deployment(id_).source}
            for id_ in sorted(named)
            if kernel.store.decisions.current(id_)
        ],
    }


def restore(kernel: Kernel, data: Mapping[str, Any], actor: str | None) -> str:
    """Returns the id of the instance that was exported."""
    if not isinstance(data, Mapping) or "format" not in data:
        raise InvalidInput("This is not an exported instance. Pass what `export()` returned.")
    check_format(data["format"], "The export")
    store = kernel.store
    try:
        data = json.loads(json.dumps(data))
        with work.Work(kernel, actor) as held:
            versions = {
                (found["id"], found["digest"]): kernel.catalog.adopt(
                    ProcessDefinition.from_source(found["source"], found["id"]),
                    held.now,
                    actor,
                    format=int(found.get("format", data["format"])),
                )
                for found in data["definitions"]
            }
            for found in data["decisions"]:
                decision = DecisionDefinition.from_source(found["source"], found["id"])
                kernel.decisions.adopt(decision, held.now, actor)
            writes = []
            for found in data["instances"]:
                instance = codec_of(Instance).decode(found["instance"])
                version = versions[instance.definition_id, instance.definition_digest]
                instance = replace(
                    instance, definition_version=version.number, definition_digest=version.digest
                )
                writes.append(_write(kernel, instance, found))
            store.instances.save(writes)
            for write in writes:
                if write.stored.instance.sizes.get(TABLE_NAMES[UserTask]):
                    _review_tasks(held.one(write.stored.instance.id), write.history)
            store.mail.post([Notice(**notice) for notice in data["notices"]])
            if data["format"] == 1:  # its callers knew nothing of the doubt in their calls
                called = [write.stored.instance for write in writes if write.stored.instance.parent_id]
                store.mail.post([Notice(each.id, "announce_doubts", {}) for each in called if each.unsettled])
            for message in data["messages"]:
                held.publish(codec_of(Message).decode(message))
            return writes[0].stored.instance.id
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InvalidInput(
            f"The export is damaged ({type(error).__name__}: {error!s:.300}). Export it again."
        ) from error


def _review_tasks(run: Run, history: Sequence[Transition]) -> None:
    """The accounts here may be other than where it was exported."""
    for task in run.user_tasks.all():
        if task.for_everyone is None:
            assignment.upgrade(task, run.graph, ((it.actor, event) for it in history for event in it.events))
    assignment.review_all(run)


def _write(kernel: Kernel, instance: Instance, found: Mapping[str, Any]) -> Write:
    changes = [
        Changes(_KINDS[name], list(map(codec_of(_KINDS[name]).decode, rows)), [], [])
        for name, rows in found["records"].items()
    ]
    instance.sizes = {TABLE_NAMES[change.kind]: len(change.added) for change in changes}
    if not (arguments.is_storable(instance.id) and arguments.is_storable(instance.uid)):
        raise ValueError("an instance's id is not text")
    # Every reader of the feed would stumble over one broken row.
    history = [Transition(*row) for row in _history_shape().validate_python(found["history"])]
    return Write(kernel.store.instances.new(instance), changes, history)


@cache
def _history_shape() -> TypeAdapter[_History]:
    return TypeAdapter(_History)
