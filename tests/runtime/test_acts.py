"""What the registry says of an act is what the engine does."""

from itertools import product

import pytest

from tests.evidence.models import MODELS, ONCE
from workflow_engine import ProcessDefinition, WorkflowError
from workflow_engine.runtime.acts import ACTS, kinds, offers
from workflow_engine.runtime.inspection.stages import stages_of
from workflow_engine.runtime.instance import choices, perform, refusal
from workflow_engine.testing import Player

OK = {"result": {"ok": True}}
VALID, WRITTEN, VERIFIED = ({"answer": {"element": name, **OK}} for name in ("validate", "write", "verify"))
LOST = {"answer": {"element": "write", "lose": True}}
REFUSED = {"answer": {"element": "write", "refuse": "Closed", "retry": False}}
SITUATIONS = {
    "created": ("unverified", ["create"]),
    "failed": ("unverified", ["start", VALID, REFUSED]),
    "in flight": ("impatient", ["start", VALID]),
    "stale": ("update", ["start", VALID, WRITTEN, VERIFIED, {"set": {"variables": {"value": 2}}}]),
    "unknown and suspended": ("update", ["start", VALID, LOST, "suspend"]),
    "ended in doubt": ("unverified", ["start", VALID, "terminate"]),
    "multi-instance subprocess": ("each_item", ["start", VALID, VALID, REFUSED]),
    "multi-instance task": ("repeating", ["start", LOST]),
    "subprocess": (
        "transaction",
        ["start", {"complete": {"element": "authorise", "variables": {"ok": True}}}, VALID],
    ),
    "called in flight": ("calling", ["start", VALID]),
    "called in doubt": ("calling", ["start", VALID, LOST]),
}
SAMPLES = {
    "reason": ["Checked"],
    "note": ["Checked"],
    "outcome": ["succeeded", "failed"],
    "variables": [{"value": 3}],
    "due": ["1h"],
    "version": [1, 2],
}


def play(situation):
    """Returns the instances by id, beside a second version of their process."""
    model, steps = SITUATIONS[situation]
    *called, source = MODELS[model](ONCE)
    player = Player(*map(ProcessDefinition.from_yaml, (source, *called)), handlers={})
    for step in steps:
        player.apply(step)
    player.deploy(ProcessDefinition.from_yaml(f"{source}name: Second\n"))
    return {instance.id: instance for instance in player.instances()}


def values_of(instance, argument):
    """Attempts and timers go by their numbers, which are the same each time that a situation is played."""
    if isinstance(argument, kinds.Attempt):
        return [str(it.number) for stage in instance.stages().values() for it in stage.attempts]
    if isinstance(argument, kinds.Timer):
        return [it.node_id for it in instance.subscriptions()]
    if isinstance(argument, kinds.Token):
        return [it.id for it in instance.activities() if it.ended_at is None]
    if isinstance(argument, kinds.Node):
        return list(instance.definition.graph.nodes)
    assert argument.name in SAMPLES, f"Add values for the argument '{argument.name}' to SAMPLES"
    return SAMPLES[argument.name]


def ways_to_ask(instance, act, chosen):
    asked = [it for it in act.arguments if it.required and it.name not in chosen]
    for values in product(*(values_of(instance, it) for it in asked)):
        yield {**chosen, **{it.name: value for it, value in zip(asked, values, strict=True)}}


def engines_answer(instance, name, given):
    try:
        perform(instance, name, **given)
    except WorkflowError as error:
        return str(error)
    return None


@pytest.mark.parametrize("situation", SITUATIONS)
def test_the_engine_accepts_what_is_not_refused_and_refuses_the_rest_with_the_same_words(situation):
    instances, accepted = play(situation), set()
    for id_, act in product(list(instances), ACTS.values()):
        for given in ways_to_ask(instances[id_], act, {}):
            foreseen = refusal(instances[id_], act.name, **given)
            assert engines_answer(instances[id_], act.name, given) == foreseen, (id_, act.name, given)
            accepted.add(foreseen is None)
            instances = instances if foreseen else play(situation)
    assert accepted == {True, False}


def offered(run):
    stages = stages_of(run)
    header = offers.on_instance(run, stages)
    found = [*header.lifecycle, *header.with_reason, *header.menu]
    found += [offers.Offer(name, name, run.instance.id) for name in header.others]
    found += [offer for stage in stages.values() for offer in offers.on_stage(run, stage.actions)]
    return found + [offer for node_id in run.graph.nodes for offer in offers.on_node(run, node_id)]


@pytest.mark.parametrize("situation", SITUATIONS)
def test_whatever_a_page_offers_can_be_done(situation):
    found = [
        offer
        for instance in play(situation).values()
        for offer in instance._read(offered)
        if offer.name != offers.OPEN_TASK
    ]
    assert found
    for offer in found:
        instance = play(situation)[offer.instance_id]
        chosen = {name: value for name, value in offer.arguments.items() if name != "name"}
        if "attempt" in chosen:
            chosen["attempt"] = chosen["attempt"].rpartition("-")[2]
        if offer.name == "move_token" and "target" not in chosen:
            # It is offered for a token that can leave. Its dialog then greys the targets, perhaps all.
            assert choices(instance, "move_token", "source")
            continue
        ways = ways_to_ask(instance, ACTS[offer.name], chosen)
        assert any(engines_answer(instance, offer.name, given) is None for given in ways), offer


def test_the_choices_leave_out_what_lies_behind_a_call_in_flight():
    [instance] = play("in flight").values()
    [(token, caption)] = choices(instance, "move_token", "source").items()
    assert caption == "write, with a call in flight"
    assert list(choices(instance, "move_token", "target", source=token)) == ["validate"]
