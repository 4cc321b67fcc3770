import io
import json
import zipfile
from contextlib import ExitStack

import pytest

from designer.models import Draft
from designer.simulation import limits
from tests.designer.analyst import example
from workflow_engine import Handler, WorkflowEngine
from workflow_engine.runtime.handlers import registry
from workflow_engine.runtime.snapshots import event_types
from workflow_engine.store.models import History
from workflow_engine.testing import Scenario

NOW = "2030-01-01T09:00:00Z"
RECORD = {"record_id": "7", "status": "open", "recipient": "bo"}


class Run:
    """Holds the steps, as the browser does."""

    def __init__(self, desk, draft, **origin):
        self.desk, self.draft, self.origin = desk, draft, origin
        self.scene = {"steps": []}
        self.scene = self.call()

    def call(self, status=200, path="simulate", **more):
        body = {"xml": self.draft.xml, "now": NOW, "steps": self.scene["steps"], **self.origin, **more}
        return self.desk.post(path, status, **body)

    def move(self, title):
        return next(move for move in self.scene["moves"] if move["title"] == title)

    def do(self, title=None, label=None, status=200, /, **typed):
        """Submits a card's form; without a title, the first card's."""
        move = self.move(title) if title else self.scene["moves"][0]
        option = next(option for option in move["options"] if label in (None, option["label"]))
        typed = {question["name"]: question["value"] for question in option["questions"]} | typed
        choice = {"key": move["key"], "option": option["label"], "typed": list(typed.items())}
        answer = self.call(status, move=choice)
        if status != 200:
            return answer["detail"]
        self.scene = answer
        return self

    def start(self, **typed):
        return self.do(None, None, 200, **typed)

    def save(self, name, status=200):
        return self.call(status, f"{self.draft.pk}/scenarios/save", name=name)

    @property
    def story(self):
        return [f"{line['title']}: {line['text']}" for line in reversed(self.scene["story"])]

    @property
    def variables(self):
        return {variable["name"]: variable["text"] for variable in self.scene["variables"]}


@pytest.fixture
def run(desk):
    return lambda source: Run(desk, desk.upload(source if ":" in source else example(source)))


def results(desk, draft):
    return desk.post(f"{draft.pk}/scenarios", xml=draft.xml)


def test_a_request_shows_its_title_and_can_be_withdrawn(run):
    nodes = "nodes: [{id: wait, kind: user_task}]"
    played = run(
        f"{{id: wish, title: '=initiator + \" asks\"', access: {{withdraw: true}}, {nodes}}}"
    ).start()
    assert played.scene["title"] == "requester asks"
    played.do("Withdraw the request")
    assert played.scene["state"] == "terminated"
    assert played.story[-1].endswith("Withdrawn by the requester")


def test_no_handler_is_called_nothing_is_stored_and_the_effect_still_counts(run, monkeypatch):
    called = []
    monkeypatch.setitem(registry, "look", Handler("look", called.append, effect="none", inline=False))
    monkeypatch.setitem(registry, "pay", Handler("pay", called.append, inline=True))
    nodes = "[{id: a, kind: service_task, handler: pay}, {id: b, kind: service_task, handler: look}]"
    simulation = run(f"id: p\nnodes: {nodes}\nedges: [a -> b]").start().do("a").do("b", "Response is lost")
    assert called == [] and WorkflowEngine.durable().deployments() == []
    assert simulation.scene["troubles"] == {} and simulation.move("b")["kind"] == "call"


def test_no_mail_is_sent_and_no_request_is_made(run, mailoutbox):
    simulation = run("""
id: p
nodes:
  - {id: tell, kind: intent_task, inputs: {via: email, to: bo@example.org, subject: Hello, body: Hello}}
  - {id: ask, kind: service_task, handler: interlock.http, inputs: {url: "https://example.org/"}}
edges: [tell -> ask]
""")
    assert simulation.start().move("ask")["kind"] == "call"
    assert simulation.do("ask").scene["state"] == "completed" and mailoutbox == []


def test_each_branch_says_why_it_was_taken(run):
    simulation = run("order").start(amount="200")
    why = "Over 1,000?: amount > 1000 is false, with amount = 200. So on to await, by the default flow."
    assert simulation.story[-1] == why
    assert [verdict["holds"] for verdict in simulation.scene["verdicts"].values()] == [False]
    assert simulation.scene["tokens"] == {"await": 1}


def test_the_clock_moves_to_a_timer_or_by_any_span(run):
    simulation = run("order").start(amount="5000").do("Move the clock", by="36h")
    assert simulation.move("overdue")["options"][0]["label"] == "Wait 12h"
    assert "reminded" in simulation.do("overdue").scene["passed"]
    assert (simulation.scene["now"], simulation.scene["elapsed"]) == ("2030-01-03T09:00:00Z", "2d")
    assert "duration" in simulation.do("Move the clock", None, 400, by="soon")


def test_a_refusal_is_retried_by_the_policy_and_results_are_collected(run):
    simulation = run("order").start(amount="5", items="tea").do("payment-received").do("Pick item", "Refuses")
    assert simulation.story[-1].endswith("It will be tried again")
    simulation.do(None, "Wait 5s").do("Pick item", shelf="A1")
    assert (simulation.scene["state"], simulation.variables["shelves"]) == ("completed", '["A1"]')


def test_a_business_error_offers_the_code_that_is_caught_and_undoes_the_bookings(run):
    simulation = run("trip").start().do("Book flight").do("Book hotel").do("Charge card", "Business error")
    assert simulation.scene["steps"][-1] == {"answer": {"element": "charge", "error": "DECLINED"}}
    assert "repair" not in [move["kind"] for move in simulation.scene["moves"]]
    simulation.do("Cancel hotel").do("Cancel flight")
    assert {"cancel_hotel", "cancel_flight", "not_booked"} <= {*simulation.scene["passed"]}


def test_a_lost_response_blocks_what_follows_until_it_is_settled(run):
    simulation = (
        run("record-update").start(**RECORD).do("Validate input").do("Write record", "Response is lost")
    )
    assert simulation.scene["troubles"] == {"write": "unknown", "notify": "blocked"}
    assert "unknown" in simulation.move("Intend to notify")["notes"][0]
    assert "write" not in simulation.do("A late answer from Write record").scene["troubles"]
    simulation.do("Verify result").do("Authorise recipient", authorised="true")
    assert simulation.scene["state"] == "completed"


def test_a_gateway_with_no_way_out_is_repaired_by_a_variable_and_a_retry(run):
    nodes = "[{id: g, kind: exclusive_gateway}, {id: e, kind: end}]"
    simulation = run(f"id: p\nnodes: {nodes}\nedges: [{{source: g, target: e, condition: size > 1}}]")
    assert [question["name"] for question in simulation.scene["moves"][0]["options"][0]["questions"]] == [
        "size"
    ]
    assert simulation.start().scene["troubles"] == {"g": "failed"}
    assert simulation.do("Change variables", size="2").do("g", "Retry").scene["state"] == "completed"


def test_a_process_that_a_message_starts_begins_with_the_message(run):
    simulation = run(
        "id: p\nnodes: [{id: s, kind: start, message: go}, {id: t, kind: user_task}]\nedges: [s -> t]"
    )
    assert simulation.do("go", who="bo").scene["tokens"] == {"t": 1}
    assert simulation.variables == {"who": '"bo"'}


CALLER = (
    "id: caller\nnodes: [{id: t, kind: call_activity, process: callee}, {id: e, kind: end}]\nedges: [t -> e]"
)


def test_a_published_process_is_called_and_its_tokens_stay_off_the_canvas(run):
    WorkflowEngine.durable().publish("id: callee\nnodes: [{id: e, kind: user_task, label: Inner}]")
    simulation = run(CALLER).start()
    assert simulation.scene["tokens"] == {"t": 1} and "e" not in simulation.scene["passed"]
    assert simulation.do("Inner").scene["state"] == "completed"


def test_a_run_goes_as_far_as_it_fits_a_changed_diagram(run, desk):
    simulation = run("order").start(amount="1500").do("Approve order", approved="true")
    desk.edit(simulation.draft, "1000", "2000")
    scene = simulation.call()
    assert scene["stopped"] == "Step 2 is for Approve order, but by then the run waits at await."
    assert len(scene["steps"]) == 1


def test_scenarios_show_coverage_and_hold_publishing_back_when_they_fail(run, desk):
    simulation = run("order").start(amount="200").do("unpaid")
    simulation.save("Never paid")
    draft = simulation.draft
    found = results(desk, draft)
    assert [(it["name"], it["failure"]) for it in found["scenarios"]] == [("Never paid", None)]
    assert "expired" in found["covered"] and "pick" in found["uncovered"]
    assert len(found["covered"]) == 9 and len(found["uncovered"]) == 18

    desk.edit(draft, "P7D", "P8D")
    assert (
        "The instance is running, and should be completed." in results(desk, draft)["scenarios"][0]["failure"]
    )
    assert "Never paid" in desk.publish(draft, 409)["detail"]
    desk.publish(draft, despite_scenarios=True)


def test_scenarios_go_with_a_duplicate_and_can_be_replaced_and_deleted(run, desk):
    simulation = run("order").start(amount="200")
    simulation.save("One")
    simulation.do("unpaid").save(" One ")
    desk.client.post(f"/designer/{simulation.draft.pk}/duplicate/")
    copy = Draft.objects.latest("pk")
    (scenario,) = results(desk, copy)["scenarios"]
    assert scenario["failure"] is None and len(scenario["run"]["steps"]) == 2
    desk.post(f"{simulation.draft.pk}/scenarios/delete", id=scenario["id"])
    assert copy.scenarios.count() == 1
    desk.post(f"{copy.pk}/scenarios/delete", id=scenario["id"])
    assert copy.scenarios.count() == 0


def test_downloaded_scenarios_run_as_files(run, desk, tmp_path):
    WorkflowEngine.durable().publish(example("record-update").replace("id: record-update", "id: callee"))
    simulation = run(CALLER).start(**RECORD, day="1e3x", flag='"no"', zip="010")
    simulation.do("Validate input").do("Write record").do("Verify result")
    simulation.do("Authorise recipient", authorised="true").save("Ünïcode: a/b")
    assert simulation.scene["state"] == "completed"
    assert results(desk, simulation.draft)["scenarios"][0]["failure"] is None
    zipfile.ZipFile(io.BytesIO(desk.get(f"{simulation.draft.pk}/scenarios/files/").content)).extractall(
        tmp_path
    )
    (scenario,) = Scenario.load(tmp_path / "unicode-ab.yaml")
    assert scenario.name == "Ünïcode: a/b"
    assert scenario.run().instance.get_variable("zip") == "010"


@pytest.fixture
def live(desk):
    engine = WorkflowEngine.durable()
    engine.publish(example("order"))
    return engine.start("order", "a/1", {"amount": 5000})


def copy_of(desk, instance):
    config = desk.get(f"instances/{instance.id}/").context["config"]
    origin = {"instance": config["instance"]["copy"], "now": config["instance"]["now"].isoformat()}
    return Run(desk, Draft(xml=config["content"]["xml"]), **origin)


def test_a_live_instance_goes_on_in_a_copy(desk_of, live):
    live.suspend()
    before = live.snapshot()
    simulation = copy_of(desk_of("operator"), live)
    assert simulation.scene["tokens"] == {"approve": 1} and "large" in simulation.scene["passed"]
    assert simulation.do(None, "Resume").do("Approve order", approved="false").scene["state"] == "completed"
    assert live.snapshot() == before
    assert "out of date" in simulation.call(400, instance=simulation.origin["instance"][1:])["detail"]


@pytest.mark.parametrize("limit", ["MAX_COPY_EVENTS", "MAX_COPY_SIZE"])
def test_an_instance_past_a_limit_is_refused(desk, live, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 5)
    page = desk.get("instances/a/1/", 409).text
    assert "<h1>Too large to simulate</h1>" in page and "too large to simulate" in page


@pytest.mark.parametrize("is_act", [True, False])
def test_a_new_type_of_event_is_logged_by_its_declaration_if_it_records_an_act(
    desk, live, monkeypatch, is_act
):
    declared = event_types.Declaration("{node} was put off by {days} days", {"days"}, set(), is_act, False)
    monkeypatch.setitem(event_types.DECLARED, "task.put_off", declared)
    later = [["task.put_off", "approve", 1, {"days": 3}], ["from_a.later_version", "approve", 1, {}]]
    row = History.objects.latest("pk")
    row.events = json.dumps([*json.loads(row.events)[:-2], *later])
    row.save()
    assert ("Approve order: Approve order was put off by 3 days" in copy_of(desk, live).story) is is_act


def test_a_loop_that_never_ends_shows_the_engines_incident(run):
    simulation = run(
        "id: p\nnodes: [{id: s, kind: start}, {id: g, kind: exclusive_gateway}]\nedges: [s -> g -> g]"
    )
    assert "Runaway loop" in simulation.start().move("g")["notes"][0]


def test_runs_and_scenarios_are_limited_in_size_and_number(run, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EVENTS", 500)
    many = run("id: p\nnodes: [{id: t, kind: task, for_each: {count: 900000}}]")
    assert "too large" in many.do(None, None, 409)

    simulation = run("order").start(amount="1")
    monkeypatch.setattr(limits, "MAX_STEPS", 1)
    assert "at most 1 steps" in simulation.do("unpaid", None, 400)
    monkeypatch.setattr(limits, "MAX_SCENARIOS", 1)
    simulation.save("One")
    assert "at most 1 scenarios" in simulation.save("Two", 400)["detail"]
    monkeypatch.setattr(limits, "MAX_SECONDS_FOR_ALL", 0)
    assert "not run" in results(simulation.desk, simulation.draft)["scenarios"][0]["failure"]
    with ExitStack() as others:
        for _ in range(limits.MAX_AT_ONCE):
            others.enter_context(limits.concurrency_limit("analyst"))
        assert "simulations running" in simulation.call(409)["detail"]
    simulation.call()


@pytest.mark.parametrize(
    "step", [{}, {"deploy": "model.yaml"}, {"complete": {"element": []}}, {"advance": "x"}]
)
def test_a_malformed_step_ends_the_run_with_a_reason(run, step):
    assert run("order").call(steps=[{"start": {}}, step])["stopped"].startswith("Step 2 cannot be taken")
