import random
import threading
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection

from monitor import statistics
from monitor.models import Contribution, Metric, Period, Statistic
from monitor.statistics import fold, periods
from workflow_engine import TaskRefused, WorkflowError
from workflow_engine.queries import unrestricted
from workflow_engine.store import models

PARCEL = """
id: parcel
nodes:
  - {id: start, kind: start}
  - {id: fork, kind: parallel_gateway}
  - {id: sign, kind: user_task, label: Sign}
  - {id: ship, kind: service_task, handler: ship, inputs: {fate: =fate}}
  - {id: join, kind: parallel_gateway}
  - {id: end, kind: end}
edges: [start -> fork -> sign -> join -> end, fork -> ship -> join]
"""
RENAMED = PARCEL.replace("sign", "countersign")


def ship(task):
    if task.inputs["fate"] == "refused":
        raise TaskRefused("Closed", retry=False)
    if task.inputs["fate"] == "lost":
        raise TimeoutError


@pytest.fixture
def world(database):
    database.handle("ship", ship)
    return database


def tallied(kind):
    while fold.step():
        pass
    rows = Statistic.objects.filter(kind=kind)
    return {(row.version, row.name, row.detail): row.count for row in rows}


def counted(rows, *columns):
    return Counter((*row, "", "")[:3] for row in rows.values_list(*columns))


def assert_right():
    """Against counting every row."""
    instances, version = models.Instance.objects, "instance__definition_version"
    tokens = models.Activity.objects.exclude(wait=None)
    doubts = models.Attempt.objects.filter(unsettled=True, waived=False)
    assert tallied(Metric.STATE) == counted(instances, "definition_version", "state")
    assert tallied(Metric.ATTENTION) == counted(instances.filter(attention=True), "definition_version")
    assert tallied(Metric.TOKEN) == counted(tokens, version, "node_id", "wait")
    assert tallied(Metric.QUEUE) == counted(models.Job.objects.filter(kind="call"), version, "handler")
    assert tallied(Metric.CAUSE) == counted(models.Incident.objects, version, "cause")
    assert tallied(Metric.DOUBT) == counted(doubts, version)
    causes = set(models.Incident.objects.values_list("instance", version, "cause"))
    assert tallied(Metric.AFFECTED) == Counter((*row[1:], "") for row in causes)
    assert tallied(Metric.UNKNOWN) == counted(doubts, version, "node_id")
    changes = ("serial", "updated_at")
    assert set(Contribution.objects.values_list(*changes)) == set(instances.values_list(*changes))


@pytest.mark.parametrize("seed", range(2))
def test_they_equal_a_count_of_the_rows_whatever_is_done(world, seed):
    chance, engine, exports = random.Random(seed), world.engine, []
    world.deploy(PARCEL)
    world.deploy(RENAMED)

    def some():
        return engine.instance(chance.choice([*models.Instance.objects.values_list("id", flat=True), "none"]))

    def start():
        engine.start("parcel", f"p{chance.random()}", {"fate": chance.choice(["fine", "refused", "lost"])})

    def purge():
        exports.append(some().export())
        world.clock.advance("1h")
        engine.purge("1m")

    acts = [
        *[start] * 3,
        world.work,
        purge,
        lambda: exports and engine.restore(chance.choice(exports)),
        lambda: [engine.complete_task(task.id) for task in some().tasks()],
        lambda: some().migrate(chance.choice([1, 2])),
        lambda: some().suspend(),
        lambda: some().terminate("No longer needed"),
        lambda: some().retry("ship"),
        lambda: fold.step(chance.randint(1, 5)),
    ]
    for number in range(1, 121):
        with suppress(WorkflowError):
            chance.choice(acts)()
        if number % 20 == 0:
            assert_right()


def test_a_purge_takes_instances_off_the_counts_and_a_restore_puts_them_back(world):
    parcel = world.start(PARCEL, fate="fine")
    parcel.complete_task("sign")
    assert statistics.current(None).states()["completed"] == 1
    exported = parcel.export()
    world.clock.advance("2d")
    assert world.engine.purge("1d") == 1
    assert statistics.current(None).rows == []
    world.engine.restore(exported)
    assert statistics.current(None).states()["completed"] == 1


@pytest.mark.parametrize("limit", [1, 100])
def test_visits_and_time_spent_belong_to_the_version_that_they_happened_on(world, limit):
    stays, moves = (world.start(PARCEL, fate="fine") for _ in range(2))
    world.deploy(RENAMED)
    world.clock.advance("10m")
    moves.migrate(2)
    stays.complete_task("sign")
    world.clock.advance("5m")
    moves.complete_task("countersign")
    while fold.step(limit):
        pass
    visits = tallied(Metric.VISIT)
    assert [visits[1, node, ""] for node in ("start", "sign", "ship", "end")] == [2, 2, 2, 1]
    assert visits[2, "end", ""] == visits[2, "join_to_end", "flow"] == 1
    assert visits[1, "join", ""] + visits.get((2, "join", ""), 0) == 2
    spent = {(row.version, row.name): row.seconds for row in Statistic.objects.filter(kind=Metric.STAY)}
    assert (spent[1, "sign"], spent[1, "join"], spent[1, "ship"], spent[2, "countersign"]) == (
        600,
        600,
        0,
        900,
    )


def test_throughput_and_durations_by_the_minute(world, monkeypatch):
    monkeypatch.setattr("workflow_engine.WorkflowEngine.durable", lambda: world.engine)
    parcels = [world.start(PARCEL, fate="fine") for _ in range(4)]
    for parcel, wait in zip(parcels, ["2m", "0s", "30s"], strict=False):
        world.clock.advance(wait)
        parcel.complete_task("sign")
        fold.step()
    parcels[3].terminate("Lost")
    fold.step()
    hour, day = (
        periods.series(None, periods.SPANS[span], "parcel", world.clock()) for span in ("hour", "day")
    )
    assert [(row.started, row.completed, row.stopped) for row in hour[-3:]] == [
        (4, 0, 0),
        (0, 0, 0),
        (0, 3, 1),
    ]
    assert periods.quantile(hour[-1].durations, 0.5) == pytest.approx(120, rel=0.05)
    assert periods.quantile(hour[-1].durations, 0.95) == pytest.approx(150, rel=0.05)
    assert sum(row.completed for row in day) == 3

    world.clock.advance(timedelta(hours=2))
    world.start(PARCEL, fate="fine")
    fold.step()
    assert Period.objects.filter(unit="minute", definition_id=periods.ALL).count() == 1


@pytest.mark.parametrize("first", ["fold", "purge"])
def test_a_fold_that_is_overtaken_drops_its_work(world, monkeypatch, first):
    world.start(PARCEL, fate="fine").complete_task("sign")
    world.start(PARCEL, fate="fine")
    world.clock.advance("2d")
    read = unrestricted.summaries

    def overtaken(serials):
        monkeypatch.undo()
        found = read(serials)
        assert fold.step() is False if first == "fold" else world.engine.purge("1d") == 1
        return found

    monkeypatch.setattr(unrestricted, "summaries", overtaken)
    fold.step()
    assert_right()
    assert tallied(Metric.VISIT)[1, "start", ""] == (2 if first == "fold" else 1)


def test_several_folders_at_once_count_everything_once(committed):
    committed.handle("ship", ship)

    def keep_folding():
        try:
            while not finished.is_set():
                fold.step(3)
        finally:
            connection.close()

    finished = threading.Event()
    folders = [threading.Thread(target=keep_folding) for _ in range(3)]
    for folder in folders:
        folder.start()
    try:
        for _ in range(8):
            committed.start(PARCEL, fate="fine").complete_task("sign")
    finally:
        finished.set()
        for folder in folders:
            folder.join()
    assert_right()
    assert tallied(Metric.VISIT)[1, "end", ""] == 8
