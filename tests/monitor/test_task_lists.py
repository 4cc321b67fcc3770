"""The inbox's order, filters and search, and the work that they cost."""

import sqlite3
from datetime import timedelta
from io import StringIO
from itertools import product

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from tests.support.many_tasks import office_tasks, store_tasks
from tests.support.office import Page
from workflow_engine.access import tasks
from workflow_engine.queries import paging
from workflow_engine.queries.inbox import lists, reader
from workflow_engine.queries.inbox.selection import ORDERS, Selection
from workflow_engine.store.models import Absence, TaskEntry, TaskWord
from workflow_engine.users.roles import set_groups

ERRAND = """
id: errand
name: Run errand
title: =subject
nodes:
  - id: do
    kind: user_task
    label: Errand
    title: =what
    priority: =priority
    groups: [clerks, porters]
"""


@pytest.fixture
def errand(office):
    return lambda id, source=ERRAND, **variables: office.start(source, id, **variables)


@pytest.fixture
def member(client_as):
    def sign_in(name, *groups, role="participant"):
        client = client_as(role, name=name)
        set_groups(client.user, groups)
        return client

    return sign_in


@pytest.fixture
def ann(member):
    return member("ann", "clerks", "porters")


def titles(client, **query):
    return Page(client.get("/tasks/", query)).texts("//*[@id='tasks']//strong")


def test_the_address_sorts_and_filters(office, errand, ann):
    errand("a", what="Zinc", priority=90, subject="For the roof")
    errand("b", what="Äpfel", priority=10)
    errand("c", what="bolts", priority=60)
    office.invoice("d")
    assert (
        titles(ann)
        == titles(ann, sort="junk", priority="x", due="\0")
        == ["Check invoice", "Zinc", "bolts", "Äpfel"]
    )
    assert titles(ann, sort="priority") == ["Zinc", "bolts", "Check invoice", "Äpfel"]
    assert titles(ann, sort="title") == ["Äpfel", "bolts", "Check invoice", "Zinc"]
    assert titles(ann, sort="process", priority="0-60") == ["Check invoice", "bolts", "Äpfel"]
    assert titles(ann, priority="51", process="errand", due="none") == ["Zinc", "bolts"]
    assert titles(ann, title="CH") == titles(ann, due="week") == ["Check invoice"]
    assert titles(ann, due="day") == titles(ann, process="other") == []
    office.clock.advance("3d")
    assert titles(ann, due="overdue") == ["Check invoice"]
    page = Page(ann.get("/tasks/", {"sort": "priority", "priority": "61-95"}))
    assert "Run errand · For the roof Priority 90" in page.rows("tasks")[0]
    assert page.all("//a[@class='task-row']/@href")[0].endswith("/?sort=priority&priority=61-95")
    assert page.texts("//option[@selected]") == ["By priority", "61 to 95"]
    assert page.texts("//nav[@aria-label='Whose tasks']/a") == ["To do 1", "Mine 0", "My groups’ 1"]


@pytest.mark.parametrize("is_long", [False, True])
def test_search_ignores_case_in_any_script(errand, ann, monkeypatch, is_long):
    monkeypatch.setattr(reader, "READ_WHOLE", 0 if is_long else 10)
    errand("PO1042", what="Straße prüfen", subject="ЗАКАЗ ΟΔΟΣ")
    errand("second", what="请批准采购订单 100%", subject="İzmir ılık")
    tasks.claim(ann.user, errand("third", what="Eingangsrechnung").tasks()[0].id)
    for text in ("STRASSE", "prufen stra", "заказ", "οδοσ", "po10", "1042"):
        assert titles(ann, q=text) == ["Straße prüfen"], text
    for text in ("采购", "批准采购订单", "%", "izmir ILIK"):
        assert titles(ann, q=text) == ["请批准采购订单 100%"], text
    assert titles(ann, q="ANN") == titles(ann, q="rechnung", inside=1) == ["Eingangsrechnung"]
    assert titles(ann, q="_") == titles(ann, q="straße third") == []
    inside = ann.get("/tasks/", {"q": "rechnung"}).text
    assert ("Eingangsrechnung" in inside, "Look inside words too" in inside) == (not is_long, is_long)


def test_the_list_follows_the_task_and_its_instance(errand, ann, monkeypatch):
    monkeypatch.setattr(reader, "READ_WHOLE", 0)
    instance = errand("a", what="Fetch", subject="Nails")
    instance.set_variable("subject", "Screws")
    assert (titles(ann, q="nails"), titles(ann, q="screws")) == ([], ["Fetch"])
    tasks.claim(ann.user, instance.tasks()[0].id)
    assert (titles(ann, show="offered"), titles(ann, show="mine", q="screws")) == ([], ["Fetch"])
    tasks.complete(ann.user, instance.tasks()[0].id, {})
    assert not TaskEntry.objects.exists()
    assert not TaskWord.objects.exists()


def test_substitutes_find_what_may_be_passed_on_and_the_excluded_find_nothing(office, errand, member):
    away, deputy = member("away", "clerks"), member("deputy", "porters")
    boss = member("boss", role="operator")
    now = office.engine.now()
    Absence.objects.create(
        account=away.user.pk, substitute=deputy.user.pk, starts_at=now, ends_at=now + timedelta(1)
    )
    people = {
        "assigned": "assignee: away",
        "offered": "groups: [clerks]",
        "named": "users: [away]",
        "candidate": "assignee: away, groups: [porters], reassign: candidates",
        "own": "groups: [clerks, porters], reassign: never",
        "no candidate": "assignee: away, groups: [clerks], reassign: candidates",
        "never": "assignee: away, reassign: never",
        "without deputy": "assignee: away, exclude: [DEPUTY, boss]",
        "without away": "groups: [clerks], exclude: [away]",
    }
    ids = {
        label: errand(label, f"{{id: p, nodes: [{{id: do, kind: user_task, label: {label}, {keys}}}]}}")
        .tasks()[0]
        .id
        for label, keys in people.items()
    }
    seen = ["assigned", "offered", "named", "candidate", "own"]
    assert titles(deputy) == [row.label for row in tasks.visible(deputy.user).order_by("instance")] == seen
    assert ["for away" in row for row in Page(deputy.get("/tasks/")).rows("tasks")] == [True] * 4 + [False]
    assert titles(boss, show="all", q="without") == ["without away"]
    assert "All 8" in Page(boss.get("/tasks/")).texts("//nav[@aria-label='Whose tasks']/a")
    for client in (deputy, boss):
        assert client.get(f"/tasks/{ids['without deputy']}/").status_code == 404
    office.clock.advance("1d")
    assert titles(deputy) == ["own"]


def test_the_doctor_rebuilds_what_the_lists_have_lost(errand, ann):
    errand("a", what="Fetch")
    TaskEntry.objects.all().delete()
    assert titles(ann) == []
    with pytest.raises(CommandError):
        call_command("interlock_doctor", stdout=StringIO())
    call_command("interlock_doctor", "--repair", stdout=StringIO())
    call_command("interlock_doctor", stdout=StringIO())
    assert titles(ann) == ["Fetch"]


def narrowings(now):
    """Each selection, with what it means for an instance's fields and its task."""
    return [
        ({}, lambda _, task: True),
        ({"q": "quokka"}, lambda _, task: "Quokka" in task.label),
        ({"q": "request"}, lambda _, task: True),
        ({"q": "leave"}, lambda _, task: "leave" in task.label),
        ({"q": "nothing"}, lambda _, task: False),
        ({"definition": "travel"}, lambda instance, _: instance["definition_id"] == "travel"),
        ({"min_priority": 75}, lambda _, task: task.priority >= 75),
        ({"due_before": now}, lambda _, task: task.due and task.due < now),
        ({"has_due": False, "title": "re"}, lambda _, task: task.label.startswith("Review")),
    ]


def test_every_way_to_read_a_list_gives_what_sorting_it_whole_would(office, member, monkeypatch):
    monkeypatch.setattr(reader, "READ_WHOLE", 0)
    monkeypatch.setattr(reader, "FIRST_TRY", 1)
    monkeypatch.setattr(lists, "COUNTED_MATCHES", 5)
    now, user = office.engine.now(), member("most", "most", "few").user
    store_tasks(office.engine, stored := list(office_tasks(range(300), now)))
    own = [
        pair
        for pair in stored
        if pair[1].assignee == "most" or (not pair[1].assignee and pair[1].groups != ["others"])
    ]
    last = now + timedelta(days=99)
    two_words = {"q": "re zenith"}, lambda _, task: "Zenith" in task.label
    orders = {
        "due": lambda _, it: (it.due or last, -it.priority, it.created_at),
        "priority": lambda _, it: (-it.priority, it.due or last, it.created_at),
        "process": lambda fields, it: (
            fields["definition_id"].replace("invoice", "pay"),
            *orders["due"](fields, it),
        ),
        "title": lambda _, it: (it.label.lower().replace("ü", "u"), it.due or last),
    }
    for sort, (narrowing, keeps) in product(orders, [*narrowings(now), two_words]):
        expected = sorted((pair for pair in own if keeps(*pair)), key=lambda pair: orders[sort](*pair))
        found = lists.inbox(user, "", Selection(sort, **narrowing), 5)
        assert [row["owner"] for row in found.tasks] == [it["id"] for it, _ in expected[:5]], (
            sort,
            narrowing,
        )
        assert found.counts[""] == min(len(expected), found.counted + 1)


def test_a_longer_list_costs_no_more_work(office, member, monkeypatch):
    """SQLite counts the steps of its virtual machine. The bounds are scaled down with the lists."""
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite counts its steps")
    for module, name, value in [
        (reader, "READ_WHOLE", 30),
        (reader, "FIRST_TRY", 2),
        (lists, "COUNTED_MATCHES", 3),
        (paging, "COUNTED", 10),
    ]:
        monkeypatch.setattr(module, name, value)
    now = office.engine.now()
    people = [(member("most", "most").user, ""), (member("boss", role="operator").user, "all")]
    bare: sqlite3.Connection = connection.connection

    def work():
        found = {}
        for (user, tab), sort, (narrowing, _) in product(people, ORDERS, narrowings(now)):
            steps = []
            bare.set_progress_handler(lambda steps=steps: steps.append(1), 100)
            lists.inbox(user, tab, Selection(sort, **narrowing), 3)
            bare.set_progress_handler(None, 0)
            found[tab, sort, str(narrowing)] = len(steps)
        return found

    store_tasks(office.engine, office_tasks(range(400), now))
    few = work()
    store_tasks(office.engine, office_tasks(range(400, 4000), now))
    assert {case: (few[case], steps) for case, steps in work().items() if steps > 2 * few[case]} == {}
