import pytest

from monitor.statistics import fold
from tests.support.office import REVISED, Page, said, url
from workflow_engine.store.base import WorkerStatus
from workflow_engine.store.database import presence

ALARM_CLOCK = "{id: alarm, nodes: [{id: s, kind: start}, {id: t, kind: catch, timer: 1m}], edges: [s -> t]}"


@pytest.fixture
def operator(client_as):
    return client_as("operator")


def beat(office, *handlers):
    presence.report(WorkerStatus("host:1", office.clock(), office.clock(), 8, 2, list(handlers)))


def listed(client, address):
    """The ids of the instances that a link leads to."""
    links = Page(client.get(address)).all("//main//a[starts-with(@href, '/monitor/instances/')]/@href")
    return {link.split("/")[3] for link in links if link.count("/") > 3}


def test_every_count_leads_to_its_instances(office, operator):
    office.invoice("open")
    office.invoice("held").suspend()
    office.invoice("lost", checked=True, bank="silent")
    for name in ("refused-1", "refused-2"):
        office.invoice(name, checked=True, bank="closed")
    page = Page(operator.get(url("index")))
    counts = [page.text(f"count-{name}") for name in ("attention", "running", "suspended", "completed")]
    assert counts == ["Need attention 3", "Running 4", "Suspended 1", "Completed 0"]
    assert page.rows("process-rows") == ["Pay invoice v1 3 4 1 – –"]
    doubts, cause = page.rows("causes")
    assert doubts.startswith("1 Call that may or may not")
    assert cause.startswith("2 Pay was refused: The bank is closed")
    assert page.rows("recent")[0].startswith("refused-2 Pay invoice Running Attention")
    assert listed(operator, page.all("//*[@id='count-suspended']/@href")[0]) == {"held"}
    assert listed(operator, page.all("//*[@id='causes']/li[2]//a/@href")[0]) == {"refused-1", "refused-2"}


def test_it_says_so_when_no_worker_runs(office, operator):
    office.start(ALARM_CLOCK, "wake")
    office.invoice("due").complete_task("check", {"approved": True})
    beat(office, "bank.pay")
    page = Page(operator.get(url("index")))
    assert (page.text("no-worker"), page.text("overdue")) == ("", "Overdue timers 0")
    office.clock.advance("2m")
    page = Page(operator.get(url("index")))
    assert "No worker is running" in page.text("no-worker")
    assert "1 call is queued" in page.text("no-worker")
    assert (page.text("queued"), page.text("overdue")) == ("Calls in the queue 1", "Overdue timers 1")
    page = Page(operator.get(url("workers")))
    assert "host:1 Silent 2 of 8" in page.text("workers")
    assert "wake" in page.text("timers")


@pytest.mark.parametrize("pause", ["handler=bank.pay", "process=invoice"])
def test_it_says_so_when_calls_wait_for_a_handler_that_no_worker_has(office, operator, pause):
    def alarm(*handlers):
        beat(office, *handlers)
        return Page(operator.get(url("index"))).text("unserved")

    office.invoice("due").complete_task("check", {"approved": True})
    assert alarm("other") == ""  # an outside worker may be about to fetch it
    office.clock.advance("1m")
    assert "No worker serves bank.pay" in alarm("other")
    assert alarm("bank.pay") == ""

    operator.post(f"{url('pause')}?{pause}", {"reason": "The bank is down"})
    office.work()
    assert (alarm("other"), office.calls) == ("", [])
    assert "is paused by operator" in Page(operator.get(url("workers"))).texts("//main")[0]
    assert said(operator.post(f"{url('unpause')}?{pause}")).startswith("Unpaused")
    office.work()
    assert len(office.calls) == 1


def test_the_charts_show_what_started_and_how_long_it_took(office, operator):
    done, dropped = office.invoice("done", checked=True), office.invoice("dropped")
    office.clock.advance("10m")
    office.engine.send_message("receipt", done.id)
    dropped.terminate("A duplicate")
    office.work()
    page = Page(operator.get(url("index")))
    assert "2 started 1 completed 1 stopped" in page.text("throughput")
    columns = page.texts("//*[@id='throughput']//li")
    assert columns[-11] == "10 min ago 2 started 0 completed 0 stopped"
    assert columns[-1] == "This minute 0 started 1 completed 1 stopped"
    assert "10 min" in page.texts("//*[@id='durations']/figcaption//strong")[0]
    office.clock.advance("3h")
    assert "Nothing started" in Page(operator.get(url("index"))).text("throughput")
    assert "2 started" in Page(operator.get(url("index"), {"span": "day"})).text("throughput")


def test_a_view_folds_one_step_and_says_when_more_is_waiting(office, operator, monkeypatch):
    for number in range(3):
        office.invoice(f"open-{number}")
    monkeypatch.setattr(fold.step, "__defaults__", (2,))
    first, second = (Page(operator.get(url("index"))) for _ in range(2))
    assert (first.text("count-running"), second.text("count-running")) == ("Running 2", "Running 3")
    assert ["catching up" in page.texts("//main")[0] for page in (first, second)] == [True, False]


def test_a_version_shows_its_tokens_each_a_link_to_their_instances(office, operator):
    office.invoice("open")
    office.invoice("refused", checked=True, bank="closed")
    office.invoice("lost", checked=True, bank="silent")
    office.deploy(REVISED)
    office.invoice("newer")
    assert "3 on version 1" in Page(operator.get(url("process", "invoice"))).text("elsewhere")
    marks = Page(operator.get(url("process", "invoice"), {"version": 1})).marks()
    badges = [badge for mark in marks.values() for badge in mark["badges"]]
    assert {badge["title"]: listed(operator, badge["href"]) for badge in badges} == {
        "1 waiting at Check invoice": {"open"},
        "1 failed at Pay": {"refused"},
        "1 unknown at Pay": {"lost"},
    }


def test_heat_maps_of_frequency_and_time(office, operator):
    invoices = [office.invoice(f"invoice-{number}") for number in range(4)]
    office.clock.advance("2h")
    invoices[0].complete_task("check", {"approved": True})
    office.clock.advance("30m")
    office.work()

    def heat(layer):
        marks = Page(operator.get(url("process", "invoice"), {"layer": layer})).marks()
        return {
            id: (mark["heat"], *(it["text"] for it in mark.get("badges", ()))) for id, mark in marks.items()
        }

    frequency = heat("frequency")
    assert [frequency[id] for id in ("check", "pay", "check_to_pay")] == [(1, "4"), (0.5, "1"), (0.5,)]
    assert heat("time") == {"check": (1, "2 h"), "pay": (0.5, "30 min")}
