"""What the dialogs of an operator's acts show about one instance."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from workflow_engine.core.evidence import doubts, freshness, repeats
from workflow_engine.core.operations import actions
from workflow_engine.core.state import variables
from workflow_engine.core.state.run import Run
from workflow_engine.queries import instances
from workflow_engine.queries.instance import cache
from workflow_engine.queries.instances import read_run
from workflow_engine.runtime import arguments
from workflow_engine.runtime.acts import ACTS, kinds
from workflow_engine.runtime.inspection import repeated_effects
from workflow_engine.runtime.inspection.stages import Action
from workflow_engine.runtime.operations import public_ids
from workflow_engine.runtime.snapshots import AttemptView, SubscriptionView, every_digit

MOST_NAMED = 3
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
    """The name of an effect that has happened, if a token waits for permission to repeat it."""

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
        effects = (doubts.name(run, it) for token in tokens for it in repeats.repeated_effects(run, token))
        names = [freshness.name(run, run.attempts[it.attempt]) for it in offers[:MOST_NAMED] if it.attempt]
        return Affected([(offer.attempt, offer.activity) for offer in offers], names, next(effects, None))

    return read_run(user, instance_id, question)


@every_digit()
def named_attempt(user: Any, instance_id: str, attempt_id: str) -> tuple[str, AttemptView]:
    def question(run: Run) -> tuple[str, AttemptView]:
        attempt = public_ids.record(run, run.attempts, attempt_id, "attempt")
        return freshness.name(run, attempt), AttemptView.of(run.instance, attempt, run.graph)

    return read_run(user, instance_id, question)


def timer(user: Any, instance_id: str, timer_id: str) -> SubscriptionView:
    return read_run(user, instance_id, lambda run: SubscriptionView.of(run, public_ids.timer(run, timer_id)))


@dataclass(frozen=True)
class TokenTargets:
    nodes: list[tuple[str, str]]
    """The id and the caption of each node that a flow can reach."""
    refused: set[str]
    repeats: dict[str, repeated_effects.Repeat]
    placed: int
    """How many tokens have been put somewhere by hand so far."""


def token_targets(user: Any, instance_id: str, sources: Sequence[str]) -> TokenTargets:
    """Says where any of the tokens `sources` can move to or, without any, where one can be added."""

    def question(run: Run) -> TokenTargets:
        nodes = list(kinds.Destination("target").candidates(run))
        tokens = {(it.parent, it.node_id): id_ for id_ in sources for it in [public_ids.token(run, id_)]}

        def is_refused(node_id: str) -> bool:
            if not tokens:
                return bool(ACTS["add_token"].refusal(run, {"node": node_id}))
            moves = ({"source": token, "target": node_id} for token in tokens.values())
            return all(ACTS["move_token"].refusal(run, move) for move in moves)

        is_small = len({scope for scope, _ in tokens}) <= MOST_SCOPES
        refused = {node_id for node_id, _ in nodes if is_small and is_refused(node_id)}
        with cache.load(run) as (_, replay):
            return TokenTargets(nodes, refused, repeated_effects.by_node(run, replay), replay.placed)

    return read_run(user, instance_id, question)


def scope_node(user: Any, instance_id: str, scope: str) -> str:
    """Returns the id of the node of a live activity instance."""
    return read_run(user, instance_id, lambda run: public_ids.token(run, scope).node_id)


def variable(user: Any, instance_id: str, name: str, scope: str | None) -> tuple[Any, int]:
    """Returns a variable's stored value and its version, which is 0 if it does not exist."""

    def question(run: Run) -> tuple[Any, int]:
        token = public_ids.token(run, scope) if scope else None
        value, _, version = variables.read(run, token, arguments.name(name, "A variable's name"))
        return None if value is variables.UNSET else value, version

    return read_run(user, instance_id, question)
