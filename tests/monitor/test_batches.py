import pytest

from tests.support.office import REVISED, Page, said, url
from workflow_engine.store.models import Batch


@pytest.fixture
def operator(client_as):
    return client_as("operator")


def send(client, page, **fields):
    """The page's form, as a browser would."""
    [form] = page.all("//main//form[@hx-post]")
    return client.post(form.get("hx-post"), dict(form.form_values()) | fields)


def results(office, client, response, **query):
    office.work()
    address = response["HX-Redirect"].partition("#")[0]
    return Page(client.get(address + "".join(f"?{name}={value}" for name, value in query.items())))


def test_a_selection_is_confirmed_by_number_and_each_gets_a_result(office, operator):
    for name in ("a", "b", "c"):
        office.invoice(name)
    office.engine.instance("b").suspend()
    page = Page(operator.get(url("new_batch"), {"instance": ["a", "b"], "action": "suspend"}))
    assert page.texts("//h1") == ["Act on 2 instances"]
    assert page.all("//input[@checked]/@data-words") == ["Suspend 1 instance"]
    begun = send(operator, page, reason="Audit")
    [refused] = results(office, operator, begun).rows("results")
    assert refused.startswith("b Cannot suspend instance 'b': it is suspended")
    assert results(office, operator, begun, results="succeeded").rows("results") == ["a"]
    assert [office.engine.instance(name).state for name in "ac"] == ["suspended", "running"]


def test_a_filter_spares_what_starts_after_the_confirmation_is_shown(office, operator):
    seen = office.invoice("seen")
    page = Page(operator.get(url("new_batch"), {"state": "running", "action": "terminate"}))
    office.clock.advance("1s")
    later = office.invoice("later")
    assert "A reason is needed" in said(send(operator, page))
    results(office, operator, send(operator, page, reason="Test data"))
    assert (seen.state, later.state) == ("terminated", "running")


def test_no_more_instances_are_ended_than_were_confirmed(office, operator):
    office.invoice("held").suspend()
    other = office.invoice("other")
    page = Page(operator.get(url("new_batch"), {"state": "suspended", "action": "fail"}))
    other.suspend()
    assert "2 match by now, not 1" in said(send(operator, page, reason="Stale"))
    assert not Batch.objects.exists()


def test_a_variable_is_set_as_it_was_typed(office, operator):
    invoice = office.invoice("a")
    page = Page(operator.get(url("new_batch"), {"instance": "a", "action": "set_variables"}))
    assert "looks like a list" in said(send(operator, page, name="amount", value="[1,"))
    assert "has no name" in said(send(operator, page, name=" ", value="1"))
    results(office, operator, send(operator, page, name=" amount ", value="12.50"))
    assert invoice.get_variable("amount") == 12.5


def test_a_batch_without_a_worker_says_so_and_can_be_cancelled(office, operator):
    invoice = office.invoice("a")
    batch = office.engine.batches.create("suspend", ["a"])
    assert "No worker is running" in Page(operator.get(url("batch", batch.id))).texts("//main")[0]
    assert "is cancelled" in said(operator.post(url("cancel_batch", batch.id)))
    office.work()
    assert "Cancelled 0 of 1 instance" in Page(operator.get(url("batch", batch.id))).text("batch")
    assert invoice.state == "running"


def test_a_filter_that_is_wrong_or_finds_nothing_offers_no_batch(office, operator):
    assert "There is no state &#x27;odd&#x27;" in operator.get(url("new_batch"), {"state": "odd"}).text
    assert Page(operator.get(url("new_batch"))).texts("//h1") == ["No instance matches"]


def test_a_dry_run_lists_what_cannot_move_and_a_corrected_mapping_moves_it(office, operator):
    stuck, free = office.invoice("stuck"), office.invoice("free", checked=True)
    office.invoice("ended").terminate("A duplicate")
    office.deploy(REVISED)
    page = Page(operator.get(url("migrate", "invoice"), {"version": 1}))
    assert page.texts("//h1") == ["Migrate 2 instances of Pay invoice"]
    assert page.all("//select/@name") == ["map-check", "map-receipt"]

    page = results(office, operator, send(operator, page, dry_run="1"))
    [obstacle] = page.rows("results")
    assert obstacle.startswith("stuck Check invoice holds a token, and has no counterpart")
    assert "no node 'gone'" in said(send(operator, page, **{"map-check": "gone"}))

    page = results(office, operator, send(operator, page, dry_run="1", **{"map-check": "review"}))
    assert page.rows("results") == ["stuck", "free"]
    assert free.snapshot().definition_version == 1

    results(office, operator, send(operator, page))  # the page has kept the correction
    assert [it.snapshot().definition_version for it in (stuck, free)] == [2, 2]
    assert stuck.snapshot().active_node_ids == ["review"]


def test_a_migration_keeps_to_the_selection(office, operator):
    chosen, other = (office.invoice(name, checked=True) for name in ("chosen", "other"))
    office.deploy(REVISED)
    [link] = Page(operator.get(url("new_batch"), {"instance": "chosen"})).all(
        "//a[contains(@href, 'migrate')]/@href"
    )
    results(office, operator, send(operator, Page(operator.get(link))))
    assert [it.snapshot().definition_version for it in (chosen, other)] == [2, 1]
