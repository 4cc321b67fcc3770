"""A title is what lists call an instance. It follows its variables, and never gets in the way."""

import csv

import pytest

from tests.support.office import Page, url

TITLED = "{id: titled, name: Titled, title: '%s', nodes: [{id: wait, kind: user_task}]}"


def test_a_title_follows_its_variables(world):
    instance = world.start(TITLED % '="Order for " + supplier')
    titles = [instance.snapshot().title]
    for supplier in ("Acme", 7, "Bolt\n  & Co", "x" * 5_000):
        instance.set_variable("supplier", supplier)
        titles.append(instance.snapshot().title)
    assert titles == [None, "Order for Acme", None, "Order for Bolt & Co", f"Order for {'x' * 189}…"]
    assert instance.incidents() == []
    instance.complete_task("wait", {"supplier": "Last"})
    world.work()
    assert (instance.state, instance.snapshot().title) == ("completed", "Order for Last")


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Plain text", "Plain text"),
        ("=4711", "4711"),
        ('=date("2030-01-31")', "2030-01-31"),
        ("=[1]", None),
        ('=" "', None),
        ("=string(count(for i in 1..100000000 return i))", None),
    ],
)
def test_what_gives_no_text_is_no_title_and_no_incident(memory, written, title):
    instance = memory.start(TITLED % written)
    assert (instance.snapshot().title, instance.incidents(), len(instance.tasks())) == (title, [], 1)


def test_a_migration_to_a_version_without_a_title_removes_it(world):
    instance = world.start(TITLED % "Old")
    world.deploy("{id: titled, nodes: [{id: wait, kind: user_task}]}")
    instance.migrate(2)
    assert instance.snapshot().title is None


def test_the_monitor_shows_finds_and_exports_it_as_text(firm, person):
    operator = person("olga", role="operator")
    order = firm.ask(supplier="Ärger <b>AG</b>")
    firm.do(order, "approve", "fay", verdict="yes")
    formula = firm.start(TITLED.replace("user_task", "user_task, assignee: nobody") % "=name", name="=1+1")
    plain = firm.start("{id: plain, nodes: [{id: wait, kind: user_task}]}", "untitled")
    title = "Order for Ärger <b>AG</b>"
    listed = Page(operator.get(url("instances"))).texts("//*[@id='rows']//th")
    assert listed == [plain.id, "=1+1", title, title]  # the called instance has its caller's
    assert Page(operator.get(url("instance", order.id))).texts("//h1 | //title")[-1] == title
    assert "=1+1" in Page(operator.get(url("attention"))).text("entries")
    found = operator.api.list("instances/?text=äRGER&definition=purchase")
    assert [(it["process_id"], it["title"]) for it in found] == [(order.id, title)]
    assert operator.api.list("instances/?text=%25") == []
    text = b"".join(operator.get(url("export")).streaming_content).decode("utf-8-sig")
    assert {row["id"]: row["title"] for row in csv.DictReader(text.splitlines())}[formula.id] == "'=1+1"
