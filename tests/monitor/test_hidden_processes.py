"""The pages about many instances, for a user who may see only some processes."""

import pytest

from tests.support.office import INVOICE, Page, said, url
from workflow_engine.queries import visibility

PAYROLL = INVOICE.replace("id: invoice", "id: payroll").replace("Pay invoice", "Payroll")
PAGES = [
    *(
        url(name)
        for name in ["index", "instances", "attention", "processes", "batches", "messages", "workers"]
    ),
    *(url(name) for name in ["audit", "retention", "new_batch", "export"]),
    url("process", "invoice"),
    url("instances") + "?sort=-updated",
    url("instances") + "?text=closed-",
    url("instances") + "?text=-closed",
    url("ask_to_pause") + "?lift&handler=bank.pay",
]


@pytest.fixture
def operator(office, client_as, monkeypatch):
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset({"invoice"}))
    return client_as("operator")


def fill(office, process):
    """Leaves something of every kind that the pages list, and returns a batch."""
    engine = office.engine

    def start(name, bank="open"):
        instance = engine.start(process, f"{process}-{name}", {"amount": 1, "bank": bank}, actor="ann")
        instance.complete_task("check", {"approved": True})
        return instance

    for bank in ("open", "closed", "silent"):
        start(f"{bank}-1", bank), start(f"{bank}-2", bank)
    office.work()
    engine.send_message("receipt", f"{process}-open-1", actor="ann")
    batch = engine.batches.create("suspend", [f"{process}-open-2"], actor="ann")
    office.work()
    engine.pause(process=process, actor="ann")
    start("queued")
    return batch


def read(client, address):
    response = client.get(address)
    if response.streaming:
        return b"".join(response.streaming_content).decode()
    return Page(response).texts("//main | //dialog")


def test_a_hidden_process_changes_no_page(office, operator):
    fill(office, "invoice")
    before = {address: read(operator, address) for address in PAGES}
    for name in ("index", "instances", "attention", "messages", "audit", "new_batch", "export"):
        assert "invoice-" in str(before[url(name)]), name
    assert "Suspend 1 instance" in str(before[url("batches")])

    office.deploy(PAYROLL)
    fill(office, "payroll")
    assert {address: read(operator, address) for address in PAGES} == before


def test_what_is_hidden_is_not_found(office, operator):
    office.deploy(PAYROLL)
    batch = fill(office, "payroll")
    office.engine.send_message("receipt", "nobody")
    [missed] = office.engine.missed_messages()

    for address in (
        url("batch", batch.id),
        url("process", "payroll"),
        url("migrate", "payroll"),
        url("compose") + f"?like={missed.number}",
    ):
        assert operator.get(address).status_code == 404, address
    for address in (
        url("cancel_batch", batch.id),
        url("discard_message", missed.number),
        url("unpause") + "?process=payroll",
    ):
        assert operator.post(address).status_code == 404, address
    assert operator.post(url("send"), {"missed": missed.number, "name": "receipt"}).status_code == 404
    found = operator.get(url("instances"), {"open": "only", "text": "payroll-queued"})
    assert found.url == url("instances") + "?text=payroll-queued"


@pytest.mark.parametrize("query", ["state=running", "instance=mine&instance=theirs"])
def test_a_batch_takes_only_what_its_author_sees(office, operator, query):
    office.deploy(PAYROLL)
    mine, theirs = office.invoice("mine"), office.engine.start("payroll", "theirs", {"amount": 1})
    assert operator.post(f"{url('begin_batch')}?{query}", {"action": "suspend"}).status_code == 204
    office.work()
    assert (mine.state, theirs.state) == ("suspended", "running")
    refused = operator.post(url("begin_batch") + "?instance=theirs", {"action": "suspend"})
    assert said(refused).startswith("None of the instances")


@pytest.mark.parametrize("name", ["preview_purge", "purge"])
def test_a_purge_needs_all_processes(operator, client_as, name):
    assert client_as("admin").post(url(name), {"age": "1d"}).status_code == 403
