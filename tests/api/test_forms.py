"""Forms over REST, with real accounts."""

import pytest

from workflow_engine.users.roles import set_groups

ORDER = """
id: order
access: {start: [staff]}
form:
  - {name: price, type: money, currency: EUR, required: true}
  - {name: why, required: true, show_if: price.amount > 100}
  - {name: by, type: user, read_only: true, default: =initiator}
nodes:
  - id: check
    kind: user_task
    groups: [staff]
    inputs: {}
    form:
      - {name: payer, type: user, groups: [Finance]}
      - {name: parts, type: table, columns: [{name: share, type: money, currency: =price.currency}]}
      - {name: total, type: money, currency: EUR, read_only: true, default: =sum(parts.share.amount)}
"""


@pytest.fixture
def ada(api, api_as, user_with):
    api.publish(ORDER)
    set_groups(user_with("participant", name="ada"), ["staff"])
    return api_as(name="ada")


def test_a_start_form_follows_the_answers_and_is_enforced(ada, api, api_as, user_with):
    tried = ada.post("request-forms/order/", {"variables": {"price": 101}})
    assert [field["required"] for field in tried["form"]] == [True, True, False]
    assert tried["errors"] == [{"field": "variables.why", "detail": "This needs a value."}]
    assert ada.post("request-forms/order/")["form"][1]["shown"] is False
    user_with("participant", name="eve")
    api_as(name="eve").post("request-forms/order/", status=403)

    order = {"definition": "order", "variables": {"price": 101}}
    assert ada.post("requests/", order, 400)["errors"] == tried["errors"]
    assert api.post("instances/", order, 400)["errors"] == tried["errors"]
    made = ada.post("requests/", order | {"variables": {"price": 19.99, "why": "x", "by": "admin"}}, 201)
    variables = api.get(f"instances/{made['id']}/")["variables"]
    assert variables == {"price": {"amount": 19.99, "currency": "EUR"}, "by": "ada"}


def test_a_tasks_form_takes_real_users_and_adds_up_exactly(ada, api, api_as, user_with):
    set_groups(user_with("participant", name="bob"), ["finance"])
    set_groups(gone := user_with("participant", name="gone"), ["finance"])
    gone.is_active = False
    gone.save()
    api.start(ORDER, "a", price=5)
    path = f"tasks/{ada.list('tasks/')[0]['id']}/"
    assert ada.get(path)["form"][1]["columns"][0]["currency"] == ["EUR"]
    api_as(name="bob").post(f"{path}form/", status=404)
    for name in ("nobody", "gone", "ada"):
        refusal = ada.post(f"{path}complete/", {"variables": {"payer": name, "parts": [{"share": "x"}]}}, 400)
        assert [it["field"] for it in refusal["errors"]] == ["variables.payer", "variables.parts.0.share"]

    answers = {"variables": {"payer": "Bob", "parts": [{"share": 0.1}, {"share": 0.2}]}}
    tried = ada.post(f"{path}form/", answers)["variables"]
    assert (tried["payer"], tried["total"]) == ("bob", {"amount": 0.3, "currency": "EUR"})
    ada.post(f"{path}complete/", answers)
    assert tried.items() <= api.get("instances/a/")["variables"].items()
