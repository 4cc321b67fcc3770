"""A participant starts what `access.start` allows, with only what the form asks for."""

import pytest

from tests.monitor.test_start_form import form_at, values_in
from tests.requests.conftest import PURCHASE
from tests.support.office import Page, url
from workflow_engine.store.models import Deployment, Instance

LEAVE = """
id: leave
access: {start: [staff]}
variables:
  - {name: days, type: integer, required: true}
  - {name: first, type: date}
  - {name: kind, type: string, default_value: paid}
nodes: [{id: fork, kind: exclusive_gateway}, {id: wait, kind: user_task, groups: [finance]}]
edges: [{source: fork, target: wait, condition: not(waved = true)}]
"""
ORDER = {"definition": "purchase", "variables": {"supplier": "Acme"}}


@pytest.mark.parametrize("route", ["instances/", "requests/"])
def test_the_answer_shows_no_more_than_the_request(firm, route):
    key = {"Idempotency-Key": "once"}
    first, again = (
        firm.ann.api.client.post(f"/api/v1/{route}", ORDER, "application/json", headers=key) for _ in range(2)
    )
    assert (first.status_code, again.json(), Instance.objects.get().initiator) == (201, first.json(), "ann")
    assert firm.ann.api.client.get(first["Location"]).json() == first.json()
    assert "limit" not in first.text
    firm.ann.api.get(f"instances/{first.json()['id']}/", 403)


@pytest.mark.parametrize(
    "more",
    [
        {"id": "mine"},
        {"start": False},
        {"version": 1},
        {"variables": {}},
        *({"variables": {"supplier": "Acme", name: 1}} for name in ("verdict", "limit", "initiator")),
    ],
)
def test_a_participant_passes_only_what_the_form_asks_for(firm, more):
    for route in ("instances/", "requests/"):
        firm.ann.api.post(route, ORDER | more, 400)
    assert not Instance.objects.exists()


def test_without_a_form_the_declared_variables_are_checked(firm):
    firm.deploy(LEAVE)
    for wrong in ({}, {"days": "3"}, {"days": 1.5}, {"days": True}, {"days": 3, "waved": True}):
        firm.ann.api.post("requests/", {"definition": "leave", "variables": wrong}, 400)
    values = {"days": 3, "first": "2030-02-01", "kind": None}
    instance = firm.engine.instance(
        firm.ann.api.post("requests/", {"definition": "leave", "variables": values}, 201)["id"]
    )
    stored = {name: it.exact for name, it in instance.variables().items()}
    assert stored == {"days": 3, "first": {"$date": "2030-02-01"}, "kind": "paid"}


def test_what_one_may_not_start_looks_like_what_does_not_exist(firm, person):
    firm.deploy(LEAVE.replace("[staff]", "[]"))
    refusals = [
        client.api.post(
            route, {"definition": process, "id": None} if "inst" in route else {"definition": process}, 403
        )
        for route in ("instances/", "requests/")
        for client, process in [
            (firm.ann, "payment"),
            (firm.ann, "leave"),
            (firm.ann, "no"),
            (firm.fay, "purchase"),
        ]
    ]
    assert all(it == refusals[0] and "payment" not in it["detail"] for it in refusals)
    for process in ("payment", "leave", "no"):
        assert firm.ann.get(url("interlock_tasks:start", process)).status_code == 403
        assert firm.ann.post(url("interlock_tasks:submit", process)).status_code == 403
    assert Page(firm.ann.get(url("interlock_tasks:processes"))).rows("kinds") == ["Purchase"]
    assert [it["definition_id"] for it in firm.ann.api.list("request-forms/")] == ["purchase"]
    assert firm.fay.api.list("request-forms/") == []
    person("vic", "staff", role="viewer").api.post("instances/", ORDER, 403)
    assert "variables" in person("olga", role="operator").api.post("instances/", ORDER | {"id": "mine"}, 201)


def test_an_upgrade_opens_no_process_that_format_1_published(firm):
    Deployment.objects.update(format=1)
    firm.ann.api.post("requests/", ORDER, 403)


def test_the_page_takes_only_its_questions_and_starts_once(firm):
    firm.deploy(LEAVE)
    address, values = form_at(firm.ann, url("interlock_tasks:start", "leave"))
    values |= {"field-days": "3", "field-waved": "true", "others": '{"initiator": "fay"}', "id": "mine"}
    answers = [firm.ann.post(address, values) for _ in range(2)]
    row = Instance.objects.get()
    assert {it["HX-Redirect"] for it in answers} == {url("interlock_tasks:request", row.uid)}
    assert firm.engine.instance(row.id).snapshot().variables == {"days": 3, "kind": "paid"}
    assert row.id != "mine"


def test_a_version_that_is_published_meanwhile_decides(firm):
    address, values = form_at(firm.ann, url("interlock_tasks:start", "purchase"))
    values["field-supplier"] = "Acme"
    firm.deploy(PURCHASE.replace("name: amount, type: number, min: 1", "name: cost, type: number"))
    kept = values_in(Page(firm.ann.post(address, values)))
    assert (kept["field-supplier"], "field-cost" in kept) == ("Acme", True)
    firm.deploy(LEAVE.replace("[staff]", "[finance]").replace("paid", "SECRET"))
    assert "SECRET" not in firm.ann.post(address, values | {"version": "leave/1"}).text
    firm.deploy(PURCHASE.replace("[Staff]", "[finance]"))
    assert firm.ann.post(address, values | kept).status_code == 403
    assert not Instance.objects.exists()
