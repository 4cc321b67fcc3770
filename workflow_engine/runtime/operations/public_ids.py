"""Looks up records by the ids that callers know them by."""

from difflib import get_close_matches
from typing import TypeVar

from workflow_engine.core.state.records import ROOT, Activity, Record, Subscription
from workflow_engine.core.state.run import Run
from workflow_engine.core.state.tables import Table
from workflow_engine.definition.model import Node
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.runtime.arguments import is_storable
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.transactions.unit_of_work import open_id

R = TypeVar("R", bound=Record)
ANY_KIND = "attempt, task, intent or incident"


def _number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


def owner(context: EngineContext, public_id: str, what: str = ANY_KIND) -> str:
    """The id of the instance that an attempt, a task, an intent or an incident belongs to."""
    found = None
    if is_storable(public_id):
        uid = public_id.rpartition("-")[0]
        found = open_id(context, uid) or context.store.instances.id_of(uid)
    if found is None:
        raise no_owner(public_id, what)
    return found


def no_owner(public_id: str, what: str = ANY_KIND) -> NotFound:
    return NotFound(f"No {what} has the id {public_id!r}.")


def record(run: Run, table: Table[R], public_id: str | int, what: str) -> R:
    """Find a record of this instance by its public id, or by the number at its end alone."""
    uid, _, number = str(public_id).rpartition("-")
    found = table.get(_number(number)) if uid in ("", run.instance.uid) else None
    if found is None:
        raise NotFound(f"Instance '{run.instance.id}' has no {what} {public_id!r}.")
    return found


def target(run: Run, name: str) -> str | int:
    """Return a node's id unchanged, or an activity instance's number. The empty id means the process."""
    if name in run.graph.nodes:
        return name
    if name == "":
        return ROOT
    node_id, _, number = str(name).rpartition("@")
    if node_id in run.graph.nodes and (found := _number(number)):
        return found
    near = get_close_matches(str(name), run.graph.nodes, 1)
    hint = f" Did you mean '{near[0]}'?" if near else ""
    raise NotFound(f"Process '{run.instance.definition_id}' has no node {name!r}.{hint}")


def token(run: Run, name: str) -> Activity:
    """Find a live activity instance by its id, or the oldest at a node by the node's id."""
    found = target(run, name)
    tokens = run.activities.find("node_id", found) if isinstance(found, str) else [run.activities.get(found)]
    if not tokens or tokens[0] is None:
        raise NotFound(f"Instance '{run.instance.id}' has no token at '{name}'.")
    return tokens[0]


def node(run: Run, name: str) -> Node:
    found = target(run, name)
    if not isinstance(found, str):
        raise InvalidInput(f"{name!r} is no node's id. Name the node, not one of its runs.")
    return run.graph.nodes[found]


def timer(run: Run, name: str) -> Subscription:
    """Find a timer by the id of its subscription or of its node."""
    found = run.subscriptions.find("node_id", name) if name in run.graph.nodes else []
    timers = [subscription for subscription in found if subscription.job]
    return timers[0] if timers else record(run, run.subscriptions, name, "timer")
