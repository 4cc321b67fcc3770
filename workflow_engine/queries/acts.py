"""What the dialogs of an operator's acts show about one instance."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from workflow_engine.core.evidence import doubts, freshness, repeats
from workflow_engine.core.operations import actions
from workflow_engine.core.state import variables
from workflow_engine.core.state.run import Run
from workflow_engine.definition.model import EventType
from workflow_engine.errors import NotFound
from workflow_engine.queries import instances, messages, paging
from workflow_engine.queries.instance import cache, records, runs
from workflow_engine.runtime import arguments
from workflow_engine.runtime.acts import ACTS, kinds
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.inspection import repeated_effects
from workflow_engine.runtime.inspection.stages import Action
from workflow_engine.runtime.inspection.why.messages import explain_messages
from workflow_engine.runtime.inspection.why.similarity import TYPO, key_similarity
from workflow_engine.runtime.operations import public_ids
from workflow_engine.runtime.snapshots import AttemptView, SubscriptionView, every_digit

MOST_NAMED = 3
MOST_MISSED = 5
MOST_SCOPES = 10
"""With tokens in more scopes than this, no target is ruled out before the move is tried."""


@contextmanager
def locked(user: Any, instance_id: str) -> Iterator[None]:
    """Keeps the instance from changing between a look at it and an act."""
    instance = instances.get(user, instance_id)
    with transaction.atomic():
        instance.engine.context.store.instances.lock([instance.id], {}, wait=True)
        yield


@dataclass(frozen=True)
class Affected:
    """What an act on a stage applies to."""

    places: list[tuple[int | None, int | None]]
    """The number of each attempt and of its token."""
    names: list[str]
    """The names of the first few attempts."""
    effect: str | None
    """The name of an effect that has happened, if one of the tokens waits for leave to repeat it."""

    @property
    def unnamed(self) -> int:
        return max(len(self.places) - MOST_NAMED, 0)


def affected(user: Any, instance_id: str, act: str, stage: str) -> Affected:
    def question(run: Run) -> Affected:
        is_node = stage in run.graph.nodes
        offers = [
            offer
            for offer in actions.at_stage(run, stage if is_node else stage.rpartition("@")[0])
            if offer.name == act and (is_node or Action.of(run, offer).activity_id == stage)
        ]
        tokens = filter(None, (run.activities.get(offer.activity) for offer in offers))
        return Affected(
            [(offer.attempt, offer.activity) for offer in offers],
            [freshness.name(run, run.attempts[it.attempt]) for it in offers[:MOST_NAMED] if it.attempt],
            next(
                (doubts.name(run, it) for token in tokens for it in repeats.repeated_effects(run, token)),
                None,
            ),
        )

    return runs.ask(user, instance_id, question)


@every_digit()
def named_attempt(user: Any, instance_id: str, attempt_id: str) -> tuple[str, AttemptView]:
    def question(run: Run) -> tuple[str, AttemptView]:
        attempt = public_ids.record(run, run.attempts, attempt_id, "attempt")
        return freshness.name(run, attempt), AttemptView.of(run.instance, attempt, run.graph)

    return runs.ask(user, instance_id, question)


def timer(user: Any, instance_id: str, timer_id: str) -> SubscriptionView:
    return runs.ask(user, instance_id, lambda run: SubscriptionView.of(run, public_ids.timer(run, timer_id)))


@dataclass(frozen=True)
class TokenTargets:
    nodes: list[tuple[str, str]]
    """The id and the caption of each node that a flow can reach."""
    refused: set[str]
    repeats: dict[str, repeated_effects.Repeat]
    placed: int
    """How many tokens have been put somewhere by hand so far."""


def token_targets(user: Any, instance_id: str, sources: Sequence[str]) -> TokenTargets:
    """Where any of the tokens `sources` can move to or, without any, where a new one can be put."""

    def question(run: Run) -> TokenTargets:
        nodes = list(kinds.Destination("target").candidates(run))
        tokens = {(it.parent, it.node_id): id_ for id_ in sources for it in [public_ids.token(run, id_)]}

        def is_refused(node_id: str) -> bool:
            if not tokens:
                return bool(ACTS["add_token"].refusal(run, {"node": node_id}))
            return all(
                ACTS["move_token"].refusal(run, {"source": it, "target": node_id}) for it in tokens.values()
            )

        is_small = len({scope for scope, _ in tokens}) <= MOST_SCOPES
        refused = {node_id for node_id, _ in nodes if is_small and is_refused(node_id)}
        with cache.load(run) as loaded:
            return TokenTargets(
                nodes, refused, repeated_effects.by_node(run, loaded.replay), loaded.replay.placed
            )

    return runs.ask(user, instance_id, question)


def scope_node(user: Any, instance_id: str, scope: str) -> str:
    """The id of the node of a live activity instance."""
    return runs.ask(user, instance_id, lambda run: public_ids.token(run, scope).node_id)


def variable(user: Any, instance_id: str, name: str, scope: str | None) -> tuple[Any, int]:
    """Its stored value and its version, which is 0 if it does not exist."""

    def question(run: Run) -> tuple[Any, int]:
        token = public_ids.token(run, scope) if scope else None
        value, _, version = variables.read(run, token, arguments.name(name, "A variable's name"))
        return None if value is variables.UNSET else value, version

    return runs.ask(user, instance_id, question)


def messages_to_resend(
    user: Any, instance_id: str, name: str, key: str, picked: int | None
) -> tuple[list[messages.Message], int | None]:
    """The missed messages that may be meant for the instance, and the number of the likeliest.

    They are the one that was `picked`, or else the near misses and then the newest.
    """
    context = WorkflowEngine.durable().context
    if picked and (found := _visible_messages(user, [picked])):
        return list(found.values()), picked
    near = {
        fate.number: 1 if fate.key == instance_id else key_similarity(fate.key, key)
        for fate in runs.ask(user, instance_id, lambda run: explain_messages(context, run, ()))
        if (miss := fate.nearest) and miss.differs and (miss.name, miss.key) == (name, key)
    }
    best = sorted(near, key=near.__getitem__, reverse=True)[:MOST_MISSED]
    found = _visible_messages(user, best)
    likeliest = next((number for number in found if near[number] >= TYPO), None)
    if name and arguments.is_storable(name):
        found |= {
            it.number: it
            for it in messages.find(user, paging.Cursor(None, MOST_MISSED), missed=True, name=name).rows
        }
    return list(found.values())[:MOST_MISSED], likeliest


def _visible_messages(user: Any, numbers: list[int]) -> dict[int, messages.Message]:
    found = {}
    for number in numbers:
        with suppress(NotFound):
            found[number] = messages.get(user, number)
    return found


def first_in_line(user: Any, name: str, key: str) -> str | None:
    """The id of the instance that would get a message. It is empty if the user may not see that instance."""
    for first in WorkflowEngine.durable().context.store.instances.subscribers(
        EventType.MESSAGE, name, key, 1
    ):
        return "" if records.hidden(user, [first.instance_id]) else first.instance_id
    return None
