"""What goes live: conflicts, version numbers, callers and their scenarios."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import httpx
import pytest

from designer.models import DecisionDraft, Draft, new_token
from tests.designer.test_simulation import Run
from workflow_engine import WorkflowEngine

RATE = """
id: rate
name: Rate
inputs: [{expression: amount, type: number}]
outputs: [{name: rate, type: number}]
rules: [{when: ['-'], then: [111]}]
"""
FEE = "id: fee\nname: Fee\nnodes: [{id: work, kind: script_task, expression: '111', into: fee}]"
QUOTE = """
id: quote
name: Quote
variables: [{name: amount, type: number, default_value: 5}]
nodes: [{id: decide, kind: business_rule_task, decision: rate}]
"""


def calling(id_, process):
    inner = f"[{{id: call, kind: call_activity, process: '{process}'}}]"
    return f"id: {id_}\nname: {id_.title()}\nnodes: [{{id: part, kind: subprocess, nodes: {inner}}}]"


class Tab:
    """An open editor, which remembers the draft as it last saw it."""

    def __init__(self, desk, draft):
        self.desk, self.model = desk, type(draft)
        self.pk, self.xml, self.revision = draft.pk, draft.xml, draft.revision

    def call(self, name, status=200, **body):
        prefix = "decisions/" * (self.model is DecisionDraft)
        return self.desk.post(f"{prefix}{self.pk}/{name}", status, **body)

    def another(self):
        return Tab(self.desk, self.model.objects.get(pk=self.pk))

    def edit(self, old, new):
        assert old in self.xml
        self.xml, parent, self.revision = self.xml.replace(old, new), self.revision, new_token()
        self.draft = self.call("save", xml=self.xml, revision=self.revision, parents=[parent])["draft"]
        self.pk = self.draft["id"]
        return self

    def review(self):
        return self.call("review", xml=self.xml, revision=self.revision)

    def publish(self, status=200, **body):
        return self.call("publish", status, revision=self.revision, **body)


@pytest.fixture
def engine(db):
    return WorkflowEngine.durable()


@pytest.fixture
def opened(desk):
    def open_(source):
        model = DecisionDraft if "rules:" in source else Draft
        assert desk.send_file(source).status_code == 200
        return Tab(desk, model.objects.latest("pk"))

    return open_


@pytest.fixture
def published(opened):
    def publish(source):
        tab = opened(source)
        tab.publish()
        return tab

    return publish


def live(engine, source):
    return engine.decision("rate") if source is RATE else engine.deployment("fee")


def promised(review):
    return {version["id"]: version["number"] for version in review["versions"]}


def with_scenario(desk, tab, name="Usual"):
    Run(desk, Draft.objects.get(pk=tab.pk)).start().save(name)
    return tab


both_kinds = pytest.mark.parametrize("source", [FEE, RATE], ids=["process", "decision"])


@both_kinds
def test_an_old_tab_publishes_nothing(published, engine, source):
    first = published(source)
    old = first.another()
    first.edit("111", "222").publish()
    assert "has just changed" in old.review()["overtaken"]
    old.publish(409)
    assert (live(engine, source).number, first.model.objects.get().base_version) == (2, 2)


@both_kinds
def test_edits_in_an_old_tab_replace_a_newer_version_only_by_consent(published, engine, source):
    first = published(source)
    old = first.another()
    first.edit("111", "222").publish(note="Dearer")
    review = old.edit("111", "333").review()
    assert [(it["number"], it["author"], it["note"]) for it in review["conflicts"]] == [
        (2, "analyst", "Dearer")
    ]
    assert "was not made from it" in old.publish(409)["detail"]
    old.publish(409, replace=True)
    assert "222" in live(engine, source).source

    first.edit("222", "444").publish()
    old.publish(409, replace=True, numbers=promised(review))
    old.publish(replace=True, numbers=promised(old.review()))
    assert (live(engine, source).number, "333" in live(engine, source).source) == (4, True)
    assert "444" in first.another().xml


@both_kinds
@pytest.mark.parametrize("edited", [True, False])
@pytest.mark.parametrize("listed", [True, False], ids=["library opened", "library not opened"])
def test_a_version_deployed_by_a_program_is_a_conflict(published, desk, engine, source, edited, listed):
    tab = published(source)
    engine.publish(source.replace("111", "222"), actor="pipeline")
    if listed:
        desk.get("decisions/" * (source is RATE))
    if edited:
        tab.edit("111", "333")
    assert "pipeline" in tab.publish(409)["detail"]
    assert "222" in live(engine, source).source
    assert "333" in tab.another().xml or not edited


def test_a_newer_version_of_another_process_in_the_file_is_a_conflict(published, engine):
    tab = published(f"{calling('outer', 'fee')}\n---\n{FEE}")
    engine.publish(FEE.replace("111", "222"))
    assert [it["id"] for it in tab.edit("Outer", "Other").review()["conflicts"]] == ["fee"]
    tab.publish(409)


@both_kinds
def test_restoring_the_live_version_promises_no_new_one(published, source):
    tab = published(source)
    assert promised(tab.edit("111", "222").review()) == {"fee" if source is FEE else "rate": 2}
    review = tab.edit("222", "111").review()
    assert (review["versions"], review["unchanged"], review["live"]) == ([], True, 1)
    assert tab.draft["status"]["words"] == "Published v1"


def test_the_promised_number_counts_versions_that_came_with_imported_instances(published, engine):
    tab, elsewhere = published(FEE), WorkflowEngine.in_memory()
    elsewhere.publish("id: fee\nnodes: [{id: wait, kind: user_task}]")
    engine.restore(elsewhere.start("fee").export())
    review = tab.edit("111", "222").review()
    assert (promised(review), review["conflicts"]) == ({"fee": 3}, [])
    assert tab.publish(numbers={"fee": 3})["draft"]["version"] == 3


@pytest.mark.parametrize("depth", [0, 2])
@pytest.mark.parametrize("is_live", [True, False], ids=["published caller", "draft caller"])
def test_a_decision_that_breaks_a_callers_scenario_is_held_back(
    opened, published, desk, engine, depth, is_live
):
    rate = published(RATE)
    *between, top = [QUOTE, calling("offer", "quote"), calling("sale", '=if true then "offer" else "x"')][
        : depth + 1
    ]
    for source in between:
        engine.publish(source)
    caller = with_scenario(desk, (published if is_live else opened)(top))
    with_scenario(desk, opened(FEE), "Unrelated")
    [held] = rate.edit('name="Rate"', 'name="Rates"').review()["callerScenarios"]
    assert (held["name"], held["failure"]) == ("Usual", None)

    [broken] = rate.edit("111", "222").review()["callerScenarios"]
    assert broken["failure"] == "rate is 222, and should be 111."
    assert f"Usual (of {broken['caller']})" in rate.publish(409)["detail"]
    rate.publish(409, despite_scenarios=[broken["id"] + 1])
    assert engine.decision("rate").number == 1
    rate.publish(despite_scenarios=[broken["id"]])
    assert caller.review()["scenarios"][0]["failure"]

    [known] = rate.edit("Rates", "Tariff").review()["callerScenarios"]
    assert (known["failure"], known["earlier"]) == (None, broken["failure"])
    rate.edit("222", "333").publish(409)


def test_a_called_process_answers_to_its_live_caller_whatever_that_ones_draft_says(published, desk):
    fee = published(FEE)
    with_scenario(desk, published(calling("sale", "fee"))).edit('"fee"', '"other"')
    assert "Usual (of Sale)" in fee.edit("111", "222").publish(409)["detail"]


def test_an_import_that_replaces_a_process_answers_to_its_scenarios_and_keeps_them(opened, published, desk):
    with_scenario(desk, published(FEE))
    imported = opened(FEE.replace("111", "222"))
    consent = {"replace": True, "numbers": {"fee": 2}}
    assert "Usual" in imported.publish(409, **consent)["detail"]
    imported.publish(despite_scenarios=True, **consent)
    assert Draft.objects.get(published_as="fee").scenarios.get().name == "Usual"


def test_a_changed_id_names_who_calls_the_old_one(opened, published, engine):
    rate, fee = published(RATE), published(FEE)
    engine.publish(QUOTE)
    engine.publish(calling("sale", "fee"))
    opened(calling("plan", "fee"))
    assert [it["name"] for it in rate.review()["callers"]] == ["Quote"]
    for tab, id_, callers in (
        (rate, "rate", [("Quote", False)]),
        (fee, "fee", [("Sale", False), ("Plan", True)]),
    ):
        review = tab.edit(f'id="{id_}"', 'id="renamed"').review()
        [left] = review["left"]
        assert (left["id"], [(it["name"], it["draft"]) for it in left["callers"]]) == (id_, callers)
        assert (review["callers"], promised(review)) == ([], {"renamed": 1})


def test_start_says_what_it_starts_and_starts_only_that(opened, published, desk, engine):
    own, imported = published(FEE), opened(FEE.replace("name: Fee", "name: Mine"))
    offers = [desk.get(f"{tab.pk}/start/").json() for tab in (own, imported)]
    assert [(it["name"], it["number"], it["own"]) for it in offers] == [("Fee", 1, True), ("Fee", 1, False)]
    engine.publish(FEE.replace("111", "222"))
    assert "Nothing was started: version 2" in own.call("start", values={"version": "fee/1"})["fields"]
    assert own.call("start", values={"version": "fee/2"})["state"] == "completed"


@both_kinds
def test_of_several_who_publish_at_once_one_succeeds(server, source):
    cookies = {"sessionid": server.accounts["analyst"]["session"]}
    with httpx.Client(base_url=server.url, cookies=cookies, timeout=60, trust_env=False) as web:
        web.headers["X-CSRFToken"] = web.get("/designer/session/").json()["csrf"]
        pages = [
            web.post("/designer/import/", files={"file": ("f.yaml", source.replace("111", str(n)))}).json()[
                "url"
            ]
            for n in range(4)
        ]
        revisions = {page: re.search(r'"revision": "(\w+)"', web.get(page).text)[1] for page in pages}
        together = Barrier(len(pages))

        def publish(page):
            together.wait()
            return web.post(f"{page}publish/", json={"revision": revisions[page]}).status_code

        with ThreadPoolExecutor(len(pages)) as pool:
            assert sorted(pool.map(publish, pages)) == [200, 409, 409, 409]
        assert len(web.get(f"{pages[0]}versions/").json()["versions"]) == 1
