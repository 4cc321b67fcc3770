"""One instance of a backtest, beside the draft."""

import io
import zipfile
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from designer.models import DecisionDraft, Draft
from designer.simulation import limits
from tests.core.models import boundary, call, catch, process, script, service, subprocess
from tests.designer.test_simulation import Run, results
from workflow_engine.queries import visibility
from workflow_engine.testing import Scenario

CLAIM = """
id: claim
name: Claim
nodes:
  - {id: filed, kind: start}
  - {id: look_up, kind: service_task, label: Look up, handler: look_up, into: customer}
  - {id: large, kind: exclusive_gateway, label: "Large?"}
  - {id: approve, kind: user_task, label: Approve, groups: [managers]}
  - {id: pay, kind: script_task, label: Pay, expression: amount - 10, into: paid}
  - {id: done, kind: end, label: Paid}
edges:
  - filed -> look_up -> large
  - {source: large, target: approve, condition: amount > 1000}
  - {source: large, target: pay, default: true}
  - approve -> pay -> done
"""
RATE = """
id: rate
name: Rate
inputs: [{expression: amount, label: Amount, type: number}]
outputs: [{name: rate, type: number}]
rules: [{when: ['< 1000'], then: [1], description: Small}, {when: ['>= 1000'], then: [2]}]
"""
AWKWARD = {
    "formula": "=SUM(A1:A2",
    "texts": ["=1 + 1", "2030-01-01", "010", "true", "", " a\n", "null", "${x}", '="\\é\t\x08😀'],
    "day": date(2026, 3, 1),
    "wait": timedelta(hours=3),
    "price": {"amount": Decimal("0.10000000000000000000001"), "currency": "EUR"},
    "numbers": [2**70, 1e-7, 19.99, None],
}


@pytest.fixture
def past(database):
    database.clock.now = datetime(2026, 3, 1, 9, 30, 1, 250_000, UTC)
    database.handle("look_up", lambda task: AWKWARD)
    return database


class Opened(Run):
    def __init__(self, desk, draft, instance):
        self.data = desk.post("backtest/instance", xml=draft.xml, instance=instance.id)
        run = self.data["run"]
        origin = {"now": run["now"], "process": run["process"]}
        if self.data["ofDecision"]:
            origin |= {"xml": self.data["draft"]["xml"], "decision": draft.xml}
        super().__init__(desk, draft, **origin)
        self.scene = self.call(steps=run["steps"])

    @property
    def differing(self):
        was, now = (
            {it["name"]: it["digest"] for it in side["variables"]} for side in (self.data["past"], self.scene)
        )
        return sorted(name for name in was | now if was.get(name) != now.get(name))


def downloaded(desk, draft, folder):
    zipfile.ZipFile(io.BytesIO(desk.get(f"{draft.pk}/scenarios/files/").content)).extractall(folder)
    return Scenario.load(folder / "real.yaml")[0].run()


def test_an_analyst_goes_on_where_history_ends_and_keeps_the_run(desk, past, tmp_path):
    instance = past.start(CLAIM, "c-1", amount=700, given=AWKWARD)
    past.deploy(CLAIM.replace("name: Claim", "name: Claims"))
    draft = desk.upload(CLAIM.replace("> 1000", "> 500"))
    opened = Opened(desk, draft, instance)
    was, now = opened.data["past"], opened.data["draft"]
    assert (was["state"], was["about"]) == ("completed", "Version 1 (the live one is 2)")
    assert was["parting"] == now["parting"] == "large"
    assert "pay" in was["passed"] and "approve" not in was["passed"]
    assert (opened.data["caveat"], opened.scene["tokens"]) == (None, {"approve": 1})
    assert "Approve" in opened.data["stop"]
    assert opened.differing == ["paid"]

    assert opened.do("Approve").differing == []
    opened.save("Real")
    assert results(desk, draft)["scenarios"][0]["failure"] is None
    assert downloaded(desk, draft, tmp_path).instance.snapshot().variables == instance.snapshot().variables


def test_a_decision_shows_its_rules_and_is_saved_with_its_caller(desk, past):
    past.engine.publish(RATE)
    rated = {"kind": "business_rule_task", "decision": "rate"}
    instance = past.start(process("start -> decide -> end", decide=rated), amount=700)
    desk.send_file(RATE.replace("1000", "500"))
    draft = DecisionDraft.objects.latest("pk")
    opened = Opened(desk, draft, instance)
    [decision] = opened.data["decisions"]
    assert [tuple(row.values()) for row in decision["rows"]] == [
        ("Result", "1", "2", True),
        ("Rules that fired", "1. Amount < 1000 → 1 (Small)", "2. Amount >= 500 → 2", True),
        ("Amount", "700", "700", False),
    ]
    assert (opened.data["caveat"], opened.differing) == (None, ["rate"])

    save = f"decisions/{draft.pk}/scenarios/save"
    opened.call(path=save, name="Real")
    caller = Draft.objects.get(published_as="p")
    assert results(desk, caller)["scenarios"][0]["failure"] == "rate is 1, and should be 2."
    assert (
        desk.post(f"decisions/{draft.pk}/review", revision=draft.revision)["callerScenarios"][0]["failure"]
        is None
    )
    desk.edit(caller, 'decisionId="rate"', 'decisionId="other"')
    assert "would run it differently" in opened.call(409, save, name="Other")["detail"]


def test_a_called_instance_runs_by_itself_and_a_hidden_caller_keeps_it_closed(
    desk, past, tmp_path, monkeypatch
):
    past.deploy(CLAIM)
    claims = call("claim", for_each={"items": "[1500, 2500]"}, inputs={"amount": "=item"}, outputs={})
    second = past.start(process("start -> claims", claims=claims)).children()[1]
    past.advance("2d 3h")
    second.complete_task("approve", {"note": "=ok"}, "ann")
    past.work()
    draft = desk.upload(CLAIM.replace("- 10", "- 20"))
    opened = Opened(desk, draft, second)
    assert [next(iter(step)) for step in opened.scene["steps"]] == ["start", "answer", "advance", "complete"]
    assert (opened.data["caveat"], opened.differing, opened.variables["paid"]) == (None, ["paid"], "2480")
    opened.save("Real")
    assert downloaded(desk, draft, tmp_path).instance.get_variable("note") == "=ok"

    asked = {"xml": draft.xml, "instance": second.id}
    desk.post("backtest/instance", 404, **asked | {"instance": "nothing"})
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset({"claim"}))
    assert "2500" not in desk.post("backtest/instance", 409, **asked)["detail"]
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset({"p"}))
    desk.post("backtest/instance", 404, **asked)


def test_a_timer_that_fired_late_does_so_in_the_steps(desk, past):
    source = process("start -> ask -> end", "late -> end2", late=boundary("ask", timer="1h"))
    instance = past.start(source)
    past.clock.advance("1h 0.5s")
    instance.complete_task("ask")
    opened = Opened(desk, desk.upload(source), instance)
    assert opened.scene["steps"][1] == {"advance": {"duration": "1h 0.5s", "timers": False}}
    assert opened.data["caveat"] is None and "end" in opened.scene["passed"]


def test_the_clock_is_exact_where_the_process_reads_it_and_an_operator_can_fire_a_timer(desk, past):
    nodes = {"first": catch(timer="1h"), "second": catch(timer="1h"), "note": script("at", "now()")}
    instance = past.start(source := process("start -> first -> note -> second -> ask", **nodes))
    past.clock.advance("1h 0.123456s")
    past.advance("5m")
    instance.fire_timer("second")
    opened = Opened(desk, desk.upload(source), instance)
    assert (opened.data["caveat"], opened.differing, opened.scene["tokens"]) == (None, [], {"ask": 1})


def test_a_start_form_that_asks_for_more_leaves_the_instance_to_be_started(desk, past):
    def asking(*names):
        return process("start -> ask", top={"form": [{"name": it, "required": True} for it in names]})

    opened = Opened(desk, desk.upload(asking("a", "b")), past.start(asking("a"), a="x"))
    assert (opened.data["caveat"], opened.scene["state"], opened.variables) == (None, "created", {"a": '"x"'})
    assert "start form" in opened.data["stop"]


def test_a_verifier_finds_the_key_of_the_simulated_call(desk, past, tmp_path):
    past.handle("write", lambda task: {"url": f"/ops/{task.idempotency_key}", "notes": AWKWARD["texts"]})
    past.handle("read", lambda task: {"key": task.verified_attempt.idempotency_key}, effect="none")
    read = service("read", verifies="write", accept="result.key = attempt.idempotency_key", outputs={})
    source = process(
        "start -> write -> read -> end",
        write=service("write", outputs={"url": "=result.url", "notes": "=result.notes"}),
        read=read,
    )
    draft = desk.upload(source)
    opened = Opened(desk, draft, past.start(source))
    assert (opened.data["caveat"], opened.differing, opened.data["renewed"]) == (None, ["url"], ["url"])
    opened.save("Real")
    assert downloaded(desk, draft, tmp_path).instance.state == "completed"


def test_what_steps_cannot_repeat_is_said(desk, past, monkeypatch):
    def caveat(source, then=lambda instance: None):
        instance = past.start(source)
        then(instance)
        return Opened(desk, desk.upload(source), instance).data["caveat"]

    said = caveat(process("start -> draw", draw=script("code", "uuid()")))
    assert said.startswith("`code` is ") and said.endswith("a simulation draws new ones.")

    by_chance = process("start -> draw", id="chance", draw=script("small", "random number() < 1"))
    opened = Opened(desk, desk.upload(by_chance), past.start(by_chance))
    assert (opened.data["caveat"], opened.data["isRandom"]) == (None, True)

    def child(number):
        return past.deploy(process("start -> work", id="child", work=script("n", str(number))))

    said = caveat(process("start -> it", id="q", it=call(child(1))), lambda _: child(2))
    assert said == (
        "`n` is 2 here, and 1 in the backtest. "
        "The instance used version 1 of “child”, and a simulation uses the live version 2."
    )

    def flood(instance):
        for number in range(3):
            instance.set_variable("n", number)

    monkeypatch.setattr(limits, "MAX_STEPS", 3)
    assert "A simulation has at most 3 steps" in caveat(process("start -> ask", id="r"), flood)


def test_an_operators_repairs_become_steps(desk, past):
    past.deploy(process("start -> a -> b", id="child"))
    part = subprocess("start2 -> ask", keys={"inputs": {"own": 1}})
    source = process(
        "start -> it -> end", "start -> part", it=call("child", for_each={"count": 2}), part=part
    )
    instance = past.start(source)
    instance.set_variables({"own": 2}, scope="ask")
    second = instance.children()[1]
    second.set_variable("n", 1)
    second.move_token("a", "b")
    second.suspend()
    opened = Opened(desk, desk.upload(source), instance)
    assert opened.scene["steps"][1:3] == [
        {"set": {"variables": {"own": 2}, "scope": "part"}},
        {"set": {"variables": {"n": 1}, "called": "child", "nth": 2}},
    ]
    assert opened.data["caveat"] is None
