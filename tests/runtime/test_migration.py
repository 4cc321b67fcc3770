import pytest

from workflow_engine import InvalidInput, WorkflowError

FIRST = """
id: claim
nodes:
  - {id: start, kind: start}
  - {id: book, kind: service_task, handler: book, compensated_by: unbook}
  - {id: unbook, kind: service_task, handler: unbook}
  - {id: fork, kind: parallel_gateway}
  - {id: review, kind: user_task, label: Review}
  - {id: late, kind: boundary, attached_to: review, timer: {duration: 2d}}
  - {id: join, kind: parallel_gateway}
  - {id: undo, kind: end, compensate: true}
  - {id: end, kind: end, terminate: true}
edges: [start -> book -> fork -> review -> join -> undo, fork -> join, late -> end]
"""


@pytest.fixture
def claim(world):
    world.handle("book")
    world.handle("unbook")
    return world.start(FIRST)


def test_renamed_nodes_keep_their_task_timer_join_and_compensation(world, claim):
    world.advance("1d")
    (task,), (timer,) = claim.tasks(), claim.subscriptions()
    world.deploy(
        FIRST.replace("review", "assess")
        .replace("join", "meet")
        .replace("id: unbook", "id: back")
        .replace("by: unbook", "by: back")
    )
    assert world.engine.propose_mapping("claim", 1, 2)["review"] == "assess"
    assert len(claim.migrate(2, dry_run=True).obstacles) == 2

    claim.migrate(2, {"join": "meet", "unbook": "back"}, reason="Clearer names", actor="ops")
    snapshot = claim.snapshot()
    assert (snapshot.definition_version, snapshot.tokens) == (2, {"assess": 1, "meet": 1})
    assert claim.subscriptions() == [timer]
    assert claim.activities()[-2].node_id == "assess"
    world.engine.complete_task(task.id)
    world.work()
    assert (claim.state, [call.handler for call in world.calls]) == ("completed", ["book", "unbook"])


def test_new_and_changed_events_are_subscribed_to(world, claim):
    second = FIRST.replace("timer: {duration: 2d}", "message: withdrawn").replace(
        "nodes:", "variables: [{name: limit, default_value: 5}]\nnodes:"
    )
    world.deploy(second)
    claim.migrate(2)
    world.advance("3d")
    assert (claim.state, claim.get_variable("limit")) == ("running", 5)
    world.engine.send_message("withdrawn", claim.id)
    world.work()
    assert claim.state == "completed"


@pytest.mark.parametrize(
    ("old", "new", "obstacle"),
    [
        ("kind: user_task", "kind: task", "another kind of element"),
        ("label: Review", "for_each: {count: 2}", "repeats in another way"),
        (", fork -> join", "", "on a flow that the new version lacks"),
        ("duration: 2d", "duration: =missing", "must be text"),
    ],
)
def test_an_instance_that_cannot_move_stays_as_it_was(world, claim, old, new, obstacle):
    world.deploy(FIRST.replace(old, new))
    before = claim.export()
    assert obstacle in " ".join(claim.migrate(2, dry_run=True).obstacles)
    with pytest.raises(WorkflowError, match=obstacle):
        claim.migrate(2)
    assert claim.export() == before


def test_a_wrong_mapping_is_named(world, claim):
    world.deploy(FIRST + "name: Second")
    with pytest.raises(InvalidInput, match="no node 'nowhere'"):
        claim.migrate(2, {"review": "nowhere"})
    with pytest.raises(InvalidInput, match="two nodes to 'join'"):
        claim.migrate(2, {"fork": "join", "join": "join"})


CHECKED = """
id: checked
nodes:
  - {id: check, kind: service_task, handler: check, inputs: {}, accept: result > 1}
  - {id: wait, kind: user_task}
  - {id: act, kind: service_task, handler: act, inputs: {}, requires: [check]}
edges: [check -> wait -> act]
"""


def test_evidence_under_an_old_rule_authorises_nothing(world):
    world.handle("check", lambda task: 2, effect="none")
    world.handle("act")
    instance = world.start(CHECKED)
    world.deploy(CHECKED.replace("result > 1", "result > 2"))
    instance.migrate(2)
    instance.complete_task("wait")
    world.work()
    assert [call.handler for call in world.calls] == ["check", "check"]
    assert instance.stages()["act"].state == "blocked"


def test_an_unknown_attempt_cannot_be_left_behind(world):
    world.handle("check", lambda task: 2, effect="none")
    world.handle("act", lambda task: 1 / 0)
    instance = world.start(CHECKED)
    instance.complete_task("wait")
    world.work()
    instance.cancel_token("act")
    world.deploy(CHECKED.replace("id: act", "id: redo").replace("-> act", "-> redo"))
    with pytest.raises(WorkflowError, match="has an attempt that is not settled"):
        instance.migrate(2)
    instance.migrate(2, {"act": "redo"})
    with pytest.raises(WorkflowError, match="is unknown"):
        instance.add_token("redo")
