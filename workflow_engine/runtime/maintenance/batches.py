"""One action on many instances, as durable work. An instance's change and its result commit together."""

import json
import logging
import time
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from math import inf
from typing import Any, Self

from django.db import IntegrityError, transaction

from workflow_engine.core.evidence.freshness import doubt_about
from workflow_engine.core.operations import releasing
from workflow_engine.core.operations.actions import retryable
from workflow_engine.core.operations.resolutions import retry
from workflow_engine.core.state import lifecycle
from workflow_engine.core.state.run import Run
from workflow_engine.errors import Busy, InvalidInput, NotFound, WorkflowError
from workflow_engine.runtime import arguments as checked
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.instance import InstanceHandle
from workflow_engine.runtime.maintenance import search
from workflow_engine.runtime.snapshots import View
from workflow_engine.runtime.transactions import limits, unit_of_work
from workflow_engine.store.base import AuditEntry, TransactionLost
from workflow_engine.store.codec import to_json
from workflow_engine.store.database.tables import cause_of
from workflow_engine.store.models import Batch, BatchItem

logger = logging.getLogger("interlock.worker")

MAX_INSTANCES = 1_000_000
STEP = 50
"""Instances in one commit."""

ARGUMENTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    **dict.fromkeys(lifecycle.TRANSITIONS, ((), ())),
    "release": ((), ()),
    "retry": ((), ("node",)),
    "verify": ((), ("node",)),
    "set_variables": (("variables",), ()),
    "migrate": (("version",), ("mapping", "dry_run")),
}
"""Action -> the arguments that it needs, and those that it may have."""


@dataclass
class BatchView(View):
    id: int
    action: str
    arguments: dict[str, Any]
    filters: dict[str, Any] | None
    state: str
    total: int
    succeeded: int
    failed: int
    actor: str | None
    reason: str
    created_at: datetime
    ended_at: datetime | None

    @classmethod
    def of(cls, row: Batch) -> Self:
        return cls(**{name: getattr(row, name) for name in cls.__annotations__})


@dataclass
class BatchResult(View):
    instance_id: str
    state: str
    message: str


class Batches:
    def __init__(self, context: EngineContext, handle: Callable[[str], InstanceHandle]) -> None:
        self._context = context
        self._handle = handle

    def create(
        self,
        action: str,
        ids: Iterable[str] | None = None,
        filters: Mapping[str, Any] | None = None,
        arguments: Mapping[str, Any] | None = None,
        *,
        reason: str | None = None,
        actor: object = None,
        among: Container[str] | None = None,
    ) -> BatchView:
        """On the instances with those `ids`, or on those that match the `filters` now.

        `among` holds the ids that someone has confirmed. Any other instance is left out.
        """
        values = _checked_arguments(action, arguments)
        if (ids is None) == (filters is None) or isinstance(ids, str):
            raise InvalidInput("A batch needs either a list of ids or filters.")
        if filters is not None and not (
            isinstance(filters, Mapping) and all(type(n) is str for n in filters)
        ):
            raise InvalidInput("Filters must map names to values, as in {'state': 'running'}.")
        why = checked.remark(reason, "A reason", required=needs_reason(action)) or ""
        if ids is None:
            ids = (
                search.instances(**(filters or {}))
                .reverse()
                .values_list("id", flat=True)[: MAX_INSTANCES + 1 if among is None else None]
            )
        if among is not None:
            ids = (id_ for id_ in ids if id_ in among)
        chosen = dict.fromkeys(checked.name(id_, "An instance id") for id_ in islice(ids, MAX_INSTANCES + 1))
        if len(chosen) > MAX_INSTANCES:
            raise InvalidInput(f"A batch takes at most {MAX_INSTANCES:,} instances. Narrow the filters.")
        context = self._context
        with transaction.atomic():
            batch = Batch.objects.create(
                action=action,
                arguments=values,
                filters=None
                if filters is None
                else checked.value(json.loads(json.dumps(filters, default=str))),
                total=len(chosen),
                actor=checked.actor(actor),
                reason=why,
                created_at=context.now(),
            )
            remaining = iter(chosen)
            while part := [BatchItem(batch=batch, instance_id=id_) for id_ in islice(remaining, 2_000)]:
                BatchItem.objects.bulk_create(part)
            details = {"action": action, "instances": batch.total}
            if action == "migrate":
                details |= {"version": values["version"], "dry_run": bool(values.get("dry_run"))}
            context.store.audit(
                AuditEntry(batch.created_at, batch.actor, "batch", str(batch.pk), why, details)
            )
        return BatchView.of(batch)

    def get(self, batch_id: int) -> BatchView:
        return BatchView.of(_row(batch_id))

    def results(self, batch_id: int) -> list[BatchResult]:
        items = _row(batch_id).items.order_by("pk")
        return [BatchResult(*item) for item in items.values_list("instance_id", "state", "message")]

    def cancel(self, batch_id: int, actor: object = None, *, reason: str | None = None) -> BatchView:
        """What is done stays done."""
        batch, context = _row(batch_id), self._context
        why = checked.remark(reason, "A reason") or ""
        with transaction.atomic():
            if not Batch.objects.filter(pk=batch.pk, state="running").update(
                state="cancelled", ended_at=context.now()
            ):
                raise WorkflowError(f"Cannot cancel batch {batch.pk}: it is {_row(batch_id).state}.")
            batch.items.filter(state="pending").update(state="cancelled")
            context.store.audit(
                AuditEntry(context.now(), checked.actor(actor), "cancel_batch", str(batch.pk), why)
            )
        return self.get(batch_id)

    def work(self) -> bool:
        """A step of the oldest batch. False if there is nothing to do."""
        return Batch.objects.filter(state="running").exists() and self._step(STEP, {})

    def _step(self, size: int, hopeless: Mapping[int, str]) -> bool:
        """When the commit fails its items go one by one, and the one that fails alone is `hopeless`."""
        running = Batch.objects.filter(state="running").order_by("pk")
        items: list[BatchItem] = []
        try:
            with self._context.store.transaction():
                batch = running.select_for_update(skip_locked=True).first()
                if batch is None:
                    return False
                items = list(batch.items.filter(state="pending").order_by("pk")[:size])
                deadline = time.monotonic() + (limits.this_thread.seconds or inf)
                for item in items:
                    if item.pk in hopeless:
                        item.state, item.message = "failed", hopeless[item.pk]
                    else:
                        item.state, item.message = self._attempt(batch, item.instance_id)
                    batch.succeeded += item.state == "succeeded"
                    batch.failed += item.state == "failed"
                    if time.monotonic() >= deadline:
                        break
                BatchItem.objects.bulk_update(items, ["state", "message"])
                if len(items) < size and all(item.state != "pending" for item in items):
                    batch.state, batch.ended_at = "completed", self._context.now()
                batch.save()
        except (IntegrityError, TransactionLost) as error:
            if hopeless or not items:
                raise
            if len(items) == 1:
                return self._step(1, {items[0].pk: checked.tidy(f"The change could not be saved: {error}")})
            for _ in items:
                self._step(1, {})
        return True

    def _attempt(self, batch: Batch, instance_id: str) -> tuple[str, str]:
        try:
            with transaction.atomic():
                action = _ACTIONS.get(batch.action, _transition)
                action(self._handle(instance_id), batch)
        except Busy:
            return "pending", ""
        except Exception as error:
            if self._context.store.is_transient(error):
                raise
            if not isinstance(error, WorkflowError):
                logger.exception("Batch %s failed on instance '%s'", batch.pk, instance_id)
            return "failed", checked.tidy(str(error))
        return "succeeded", ""


def needs_reason(action: str) -> bool:
    transition = lifecycle.TRANSITIONS.get(action)
    return transition.needs_reason if transition else action == "release"


def _row(batch_id: int) -> Batch:
    found = Batch.objects.filter(pk=int(batch_id)).first() if str(batch_id).isdecimal() else None
    if found is None:
        raise NotFound(f"No batch has the id {batch_id!r}.")
    return found


def _checked_arguments(action: str, given: Mapping[str, Any] | None) -> dict[str, Any]:
    if action not in ARGUMENTS:
        raise InvalidInput(f"There is no batch action {action!r}. There are: {', '.join(ARGUMENTS)}.")
    values, (needed, optional) = checked.variables(given), ARGUMENTS[action]
    if set(needed) - set(values) or set(values) - {*needed, *optional}:
        takes = ", ".join([*needed, *(f"{name} (optional)" for name in optional)]) or "no arguments"
        raise InvalidInput(f"The action '{action}' takes {takes}.")
    for name, kind in {
        "node": str,
        "variables": dict,
        "version": int,
        "mapping": dict,
        "dry_run": bool,
    }.items():
        if values.get(name) is not None and not isinstance(values[name], kind):
            raise InvalidInput(f"The argument '{name}' cannot be {to_json(values[name]):.80}.")
    checked.variables(values.get("variables"))
    return values


def _transition(instance: InstanceHandle, batch: Batch) -> None:
    getattr(instance, batch.action)(actor=batch.actor, reason=batch.reason)


def _release(instance: InstanceHandle, batch: Batch) -> None:
    """One without a fence is no failure: its caller may have come earlier in the batch."""
    unit_of_work.change(
        instance._context,
        instance.id,
        batch.actor,
        lambda run: releasing.release_if_fenced(run, batch.reason),
    )


def _retry(instance: InstanceHandle, batch: Batch) -> None:
    node, cause = batch.arguments.get("node"), (batch.filters or {}).get("incident")

    def command(run: Run) -> None:
        found = [
            i
            for i in run.incidents.all()
            if node in (None, i.node_id) and cause in (None, "", cause_of(i, run.instance))
        ]
        tokens = {
            i.activity: None
            for i in found
            if i.activity is not None and retryable(run, run.activities[i.activity])
        }
        if not found and (doubt := next((it for it in run.unsettled() if not it.waived), None)):
            raise WorkflowError(
                f"A retry does not help here: {doubt_about(run, doubt).text}. Verify or settle it first."
            )
        if not tokens:
            raise WorkflowError(
                f"A retry does not help here. {found[0].message}" if found else "It has no such incident."
            )
        for token in tokens:
            retry(run, token, batch.reason)

    unit_of_work.change(instance._context, instance.id, batch.actor, command)


def _verify(instance: InstanceHandle, batch: Batch) -> None:
    # What has passed can be verified again too, but only when the batch names it.
    node, unknown_at = batch.arguments.get("node"), (batch.filters or {}).get("unknown")
    doubtful = [
        stage
        for stage in instance.stages().values()
        if stage.state in ("unknown", "failed") and unknown_at in (None, "", stage.node_id)
    ]
    offered = {action.node_id or "": None for s in doubtful for action in s.actions if action == "verify"}
    graph = instance.definition.graph
    nodes = [node] if node else [n for n in offered if graph.nodes[n].verifies not in offered]
    if not nodes:
        raise WorkflowError("It has nothing to verify.")
    for name in nodes:
        instance.verify(name, batch.actor, reason=batch.reason)


def _set_variables(instance: InstanceHandle, batch: Batch) -> None:
    instance.set_variables(batch.arguments["variables"], actor=batch.actor, reason=batch.reason)


def _migrate(instance: InstanceHandle, batch: Batch) -> None:
    plan = instance.migrate(**batch.arguments, reason=batch.reason, actor=batch.actor)
    if plan.obstacles:
        raise WorkflowError(" ".join(plan.obstacles))


_ACTIONS: dict[str, Callable[[InstanceHandle, Batch], None]] = {
    "release": _release,
    "retry": _retry,
    "verify": _verify,
    "set_variables": _set_variables,
    "migrate": _migrate,
}
