"""Checks that the versions of an engine's instances reproduce their history."""

from workflow_engine.runtime.backtests.comparison.differences import first_difference
from workflow_engine.runtime.backtests.recording.families import read_families
from workflow_engine.runtime.backtests.replay.replaying import Replayer

MOVES = ("activity.entered", "activity.completed", "activity.cancelled", "variable.set")


def recordings(engine):
    return list(read_families(engine.context, engine.context.store.instances.ids()))


def assert_reproduced(engine):
    """Every family is same, and each token has made each move at the time at which it really did."""
    context, found = engine.context, recordings(engine)
    assert found
    for recording in found:
        versions = {
            (it.instance.definition_id, it.instance.definition_digest): it
            for it in recording.instances.values()
        }
        # They are given as a draft, unless the family has run on two versions of one process.
        is_one_each = len(dict(versions.keys())) == len(versions)
        drafts = [context.catalog.definition_of(it.instance) for it in versions.values() if is_one_each]
        replayed = Replayer(context, drafts).replay(recording)
        assert (replayed.skipped, replayed.stops) == (None, []), recording.id
        assert first_difference(context, recording, replayed) is None, recording.id
        assert _moves(replayed) == _moves(recording), recording.id


def _moves(family):
    return {
        id_: sorted(
            (it.at, kind, node or "")
            for it in course.history
            for kind, node, *_ in it.events
            if kind in MOVES
        )
        for id_, course in family.instances.items()
    }
