"""An act that only this file registers works everywhere."""

from types import ModuleType

import pytest
from django.urls import include, path

from tests.api.conftest import Api
from tests.designer.conftest import Desk
from tests.designer.test_simulation import Run
from tests.monitor.pages import Page, page_of
from workflow_engine import ProcessDefinition, WorkflowError
from workflow_engine.api.http import openapi
from workflow_engine.api.http.routes import url_patterns
from workflow_engine.api.resources import acts, instances, repairs
from workflow_engine.core.operations import commands
from workflow_engine.runtime.acts import ACTS, Act, kinds
from workflow_engine.testing import Player

SOURCE = """
id: p
nodes: [{id: draft, kind: user_task, label: Draft}, {id: sign, kind: user_task, label: Sign}]
edges: [draft -> sign]
"""


def check_flag(run, node):
    if not run.activities.find("node_id", node.id):
        raise WorkflowError(f"No token is at {node.title}.")
    if run.variables.get("flagged"):
        raise WorkflowError("It is flagged already.")


def flag(run, node, reason):
    commands.edit_variables(run, {"flagged": f"{node.id}: {reason}"}, None, reason)


def register(monkeypatch, **options):
    arguments = [kinds.Node("node"), kinds.Reason()]
    act = Act(
        "flag", "Flag", arguments, check_flag, flag, done="Flagged {}", in_batches="Flags them.", **options
    )
    monkeypatch.setitem(ACTS, act.name, act)


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    register(monkeypatch)


@pytest.fixture
def case(database):
    return database.start(SOURCE, "case")


def test_it_has_a_button_and_a_dialog_until_it_is_refused(case, client_as):
    operator = client_as("operator")
    assert "Flag…" not in page_of(client_as("viewer"), case).buttons()
    dialog = page_of(operator, case).dialog("Flag…")
    assert dialog.form.xpath(".//option/@value") == ["", "draft"]
    assert not dialog.submit(node="draft", reason="")
    assert dialog.submit(node="draft", reason="Odd")
    assert case.get_variable("flagged") == "draft: Odd"
    assert "Flag…" not in page_of(operator, case).buttons()


def test_it_is_offered_at_the_nodes_that_take_it(case, client_as):
    operator = client_as("operator")
    assert "Flag here…" not in page_of(operator, case, node="sign").buttons()
    dialog = page_of(operator, case, node="draft").dialog("Flag here…")
    assert dialog.text.startswith("Flag “Draft”?")
    assert dialog.submit(reason="Odd")
    assert case.get_variable("flagged") == "draft: Odd"


def test_it_has_a_route_with_a_schema(case, user_with, settings):
    """The URLs are built on import, so this builds them again."""
    routes = list(acts.routes_beside(repairs.routes))
    settings.ROOT_URLCONF = urls = ModuleType("urls")
    urls.urlpatterns = [path("api/v1/", include(url_patterns(routes, instances.longer_id)))]
    assert openapi.document(routes)["components"]["schemas"]["FlagArguments"]["required"] == [
        "reason",
        "node",
    ]
    api, body = Api(user_with("operator")), {"node": "draft", "reason": "Odd"}
    Api(user_with("viewer")).post("instances/case/flag/", body, 403)
    assert api.post("instances/case/flag/", body)["variables"] == {"flagged": "draft: Odd"}
    assert api.post("instances/case/flag/", body, 409)["detail"] == "It is flagged already."


def test_it_is_a_batch_action(database, case, client_as):
    database.start(SOURCE, "further").complete_task("draft")
    database.start(SOURCE, "ended").terminate()
    operator = client_as("operator")
    page = Page(operator, "/monitor/batches/new/", action="flag", instance=["case", "further", "ended"])
    form = page.part("new-batch")
    assert form.xpath(".//input[@checked]/@data-words") == ["Flag 2 instances"]
    posted = dict(form.form_values()) | {"reason": "Odd"}
    assert operator.post(form.get("hx-post"), posted).status_code == 400
    begun = operator.post(form.get("hx-post"), posted | {"argument-node": "draft"})
    database.work()
    results = database.engine.batches.results(int(begun["HX-Redirect"].split("/")[-2]))
    assert {it.instance_id: it.message for it in results} == {
        "case": "",
        "further": "No token is at Draft.",
        "ended": "Cannot flag in instance 'ended': it is terminated.",
    }
    assert case.get_variable("flagged") == "draft: Odd"


def test_a_batch_is_no_way_round_its_capability(case, client_as, user_with, monkeypatch):
    register(monkeypatch, capability="administer")
    operator = client_as("operator")
    assert "Flag…" not in page_of(operator, case).buttons()
    assert operator.post("/monitor/act/flag/?instance=case&node=draft", {"reason": "Odd"}).status_code == 403
    page = Page(operator, "/monitor/batches/new/", instance="case")
    posted = {"action": "flag", "argument-node": "draft", "reason": "Odd"}
    assert "Flags them." not in page.text()
    assert operator.post(page.part("new-batch").get("hx-post"), posted).status_code == 400
    body = {"action": "flag", "ids": ["case"], "arguments": {"node": "draft"}, "reason": "Odd"}
    Api(user_with("operator", name="program")).post("batches/", body, 403)


def test_it_is_a_step_of_a_scenario():
    player = Player(ProcessDefinition.from_yaml(SOURCE))
    player.apply("start")
    player.apply({"flag": "sign", "refused": "No token is at Sign"})
    player.apply({"flag": {"element": "draft", "reason": "Odd"}})
    player.expect(variables={"flagged": "draft: Odd"})


def test_the_simulation_offers_it_until_it_is_refused(client_as):
    desk = Desk(client_as("analyst"))
    simulation = Run(desk, desk.upload(SOURCE)).start()
    assert simulation.move("Flag")["options"][0]["questions"][0]["choices"] == ["draft"]
    simulation.do("Flag", element="draft", reason="Odd")
    assert simulation.scene["steps"][-1] == {"flag": {"element": "draft", "reason": "Odd"}}
    assert "Flag" not in [move["title"] for move in simulation.scene["moves"]]
