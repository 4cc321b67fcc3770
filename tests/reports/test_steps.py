"""What counts as a step, as rework and as a path, in processes that are not a straight line."""

from datetime import timedelta

import pytest

from tests.reports.ledger import listed, report, use_clock
from workflow_engine import TaskRefused
from workflow_engine.store import models

HOUR = 3600


@pytest.fixture
def site(database, monkeypatch):
    use_clock(database, monkeypatch)
    database.handle("work", effect="none")
    return database


def done(found):
    return {step.node: (step.done.number, step.rework.number) for step in found.steps}


def seconds(step):
    return [it and it.median.seconds for it in (step.duration, step.waiting, step.working)]


def test_a_migrated_instance_keeps_its_steps_under_their_new_names(site):
    source = """
    id: p
    nodes: [{id: old, kind: user_task}, {id: a, kind: user_task}, {id: b, kind: user_task}]
    edges: [old -> a -> b]
    """
    instance = site.start(source)
    instance.complete_task("old")
    instance.complete_task("a")
    site.advance("1h")
    site.deploy("{id: p, nodes: [{id: x, kind: user_task}, {id: y, kind: user_task}], edges: [x -> y]}")
    assert [(row.value, row.figures.started.number) for row in report("p", by="version").rows] == [("1", 1)]
    instance.migrate(2, {"a": "x", "b": "y"})
    instance.suspend()
    site.advance("1h")
    instance.resume()
    instance.complete_task("y")
    found = report("p", by="version")
    assert done(found) == {"x": (1, 0), "y": (1, 0), "old": (1, 0)}
    assert seconds(found.steps[1]) == [2 * HOUR, 2 * HOUR, None]
    assert [(row.value, row.figures.started.number) for row in found.rows] == [("2", 1)]


def test_a_migration_does_not_split_a_path(site):
    source = "{id: p, nodes: [{id: a, kind: user_task}, {id: b, kind: user_task}], edges: [a -> b]}"
    moved = site.start(source)
    moved.complete_task("a")
    fresh = site.start(source.replace("b,", "c,").replace("> b", "> c"))
    moved.migrate(2, {"b": "c"})
    fresh.complete_task("a")
    for instance in (moved, fresh):
        instance.complete_task("c")
    [path] = report("p").paths
    assert (path.count.number, path.version) == (2, 2)
    assert path.flows == list(fresh.definition.graph.edges)


def test_what_a_person_did_stays_theirs_when_the_step_is_automated(site):
    source = "{id: p, nodes: [{id: a, kind: user_task}, {id: b, kind: user_task}], edges: [a -> b]}"
    instance = site.start(source)
    site.advance("1h")
    instance.complete_task("a", {}, "ann")
    site.deploy(source.replace("a, kind: user_task", "a, kind: service_task, handler: work"))
    instance.migrate(2)
    instance.complete_task("b", {}, "bo")
    found = report("p", by="person")
    assert [row.value for row in found.rows] == ["ann", "bo"]
    assert seconds(found.steps[0]) == [HOUR, HOUR, None]


def test_a_task_that_is_given_up_once_it_is_due_is_overdue(site):
    source = """
    id: p
    nodes:
      - {id: ask, kind: user_task, groups: [clerks], due: 1d}
      - {id: lapsed, kind: boundary, attached_to: ask, timer: {duration: 1d}}
    """
    done, early, lapsed = (site.start(source, name) for name in ("done", "early", "lapsed"))
    done.complete_task("ask", {}, "ann")
    early.terminate("Not needed")
    site.engine.assign_task(lapsed.tasks()[0].id, "bo")
    site.advance("1d")
    for row, number, share in (
        ({}, 1, 0.5),
        ({"by": "group", "value": "clerks"}, 1, 0.5),
        ({"by": "person", "value": "bo"}, 0, 0),
    ):
        found = report("p", **row)
        for step in (*found.steps, found.figures.tasks):
            assert (step.done.number, step.overdue.number, step.share_by_due_date) == (number, 1, share)
            assert listed(found.selection, step.overdue.figure) == ["lapsed"]
            assert not number or listed(found.selection, step.waiting.p95.figure) == ["done"]


def test_items_are_no_rework_unless_the_same_one_comes_again(site):
    source = """
    id: p
    nodes:
      - {id: start, kind: start}
      - id: each
        kind: subprocess
        for_each: {items: =items, as: item}
        nodes: [{id: pack, kind: service_task, handler: work, inputs: {item: =item}}]
      - {id: poll, kind: service_task, handler: work, loop: {max: 2}}
      - {id: ask, kind: user_task, listeners: [{event: complete, handler: work}]}
      - {id: more, kind: exclusive_gateway}
      - {id: end, kind: end}
    edges:
      - start -> each -> poll -> ask -> more
      - {source: more, target: each, condition: count(items) > 0}
      - {source: more, target: end, condition: count(items) = 0}
    """
    instance = site.start(source, items=["a", "b", "c"])
    for items in (["x", "y", "a"], []):
        instance.complete_task("ask", {"items": items})
        site.work()
    found = report("p")
    assert done(found) == {"each": (6, 1), "pack": (6, 1), "poll": (4, 3), "ask": (2, 1)}
    assert found.paths[0].labels == ["each", "pack", "poll", "ask", "end"]


def test_a_call_works_only_while_it_runs_and_a_rerun_is_rework(site):
    def flaky(task):
        site.clock.advance("10s")
        if len(site.called("flaky")) == 1:
            raise TaskRefused("Not now", retry=False)
        return {"ok": True}

    site.handle("flaky", flaky, effect="none")
    site.handle("broken", lambda task: 1 / 0, effect="none")
    site.deploy("{id: child, nodes: [{id: wait, kind: catch, timer: {duration: 2h}}]}")
    source = """
    id: p
    nodes:
      - {id: try, kind: service_task, handler: flaky, inputs: {x: =x}, accept: =result.ok}
      - {id: skip, kind: service_task, handler: broken, requires: [try]}
      - {id: call, kind: call_activity, process: child}
    edges: [try -> skip -> call]
    """
    instance = site.start(source, x=1)
    site.advance("1h")
    instance.retry("try")
    site.work()
    instance.waive("skip", "Done by hand")
    site.advance("2h")
    tried, called = report("p").steps
    assert (seconds(tried), tried.rework.number) == ([HOUR + 20, HOUR, 20], 0)
    assert seconds(called) == [2 * HOUR, None, None]
    assert seconds(*report("child").steps) == [2 * HOUR, 2 * HOUR, None]

    again = site.start(source.replace("broken", "work"), x=1)
    again.set_variable("x", 2, reason="Corrected")
    again.rerun("try")
    site.advance("2h")
    assert done(report("p"))["try"] == (3, 1)


def test_an_outcome_is_the_end_that_decided_it(site):
    source = """
    id: p
    nodes:
      - {id: ask, kind: user_task}
      - {id: late, kind: boundary, attached_to: ask, timer: {duration: 1h}, interrupting: false}
      - {id: remind, kind: catch, timer: {duration: 5h}}
      - {id: reminded, kind: end, label: Reminded}
      - {id: way, kind: exclusive_gateway}
      - {id: good, kind: end, label: Granted}
      - {id: bad, kind: end, label: Fraud, error: fraud}
    edges:
      - ask -> way
      - late -> remind -> reminded
      - {source: way, target: good, condition: fine}
      - {source: way, target: bad, condition: not(fine)}
    """
    good, bad, stopped = (site.start(source, name) for name in ("good", "bad", "stopped"))
    site.engine.create("p", "never").terminate("A mistake")
    site.advance("2h")
    for instance in (good, stopped):
        instance.complete_task("ask", {"fine": True})
    bad.complete_task("ask", {"fine": False})
    stopped.terminate("Enough")
    site.advance("5h")
    found = report("p")
    assert {it.label: sorted(listed(found.selection, it.count.figure)) for it in found.figures.outcomes} == {
        "Granted": ["good"],
        "Failed: Fraud": ["bad"],
        "Terminated": ["never", "stopped"],
    }
    assert (found.figures.started.number, found.figures.ended.number) == (3, 4)


def test_a_damaged_history_is_counted_without_its_steps_and_can_be_purged(site, caplog):
    source = "{id: p, target: =nonsense, nodes: [{id: a, kind: task}, {id: b, kind: task}], edges: [a -> b]}"
    site.start(source, "sound")
    site.start(source, "damaged")
    models.History.objects.filter(instance__id="damaged").update(events='[["F","b",1,{}]]')
    site.clock.advance(timedelta(days=2))
    assert site.engine.purge("1d") == 2
    found = report("p")
    assert (found.figures.completed.number, found.purged, found.unread) == (2, 2, 1)
    assert (found.figures.target_unknown.number, found.figures.share_on_time) == (2, None)
    assert done(found) == {"a": (1, 0), "b": (1, 0)}
    assert "damaged" in caplog.text
