"""Completing several like tasks with one form."""

import pytest

from tests.support.office import Page, url
from workflow_engine.access import several, tasks
from workflow_engine.errors import InvalidInput
from workflow_engine.users.roles import set_groups

CLAIM = """
id: claim
title: ="Claim of " + who
nodes:
  - id: check
    kind: user_task
    label: Check claim
    groups: [clerks]
    exclude: [=who]
    inputs: {amount: =amount}
    form:
      - {name: claimed, type: number, read_only: true, default: =amount}
      - name: to_pay
        type: number
        required: true
        default: =amount
        check: {rule: to_pay <= amount, message: Too much.}
      - {name: account, default: Travel}
      - {name: auditor, required: true, show_if: amount > 1000}
      - {name: why, required: true, show_if: verdict = "reject"}
      - {name: lines, type: table, columns: [{name: part, type: number, default: =amount / 2}]}
      - name: verdict
        type: outcome
        choices: [{value: approve, label: Approve}, {value: reject, label: Reject}]
"""


@pytest.fixture
def claims(office):
    def start(*amounts, who="rita"):
        return [office.start(CLAIM, f"{who}-{amount}", amount=amount, who=who) for amount in amounts]

    return start


@pytest.fixture
def clerk(client_as):
    client = client_as("participant", name="ann")
    set_groups(client.user, ["clerks"])
    return client


def ids(instances):
    return [instance.tasks()[0].id for instance in instances]


def values(instances, name):
    return [instance.snapshot().variables.get(name) for instance in instances]


class Sheet:
    """The page for some tasks, whose form is sent as a browser would send it."""

    def __init__(self, client, instances):
        self.client = client
        self.page = Page(client.get(url("interlock_tasks:several"), {"pick": ids(instances)}))
        [form] = self.page.all("//*[@id='several']//form")
        self.address, self.typed = form.get("hx-post"), dict(form.form_values())

    def press(self, label, **typed):
        [button] = self.page.all(f"//*[@id='several']//button[normalize-space()='{label}']")
        self.typed |= {f"field-{name}": text for name, text in typed.items()}
        return self.client.post(
            self.address, self.typed | {button.get("name", "none"): button.get("value", "")}
        )


def test_each_task_keeps_its_own_defaults_and_a_second_click_does_nothing(claims, clerk):
    chosen = claims(100, 200)
    sheet = Sheet(clerk, chosen)
    [later] = claims(300)
    assert (sheet.typed.get("field-to_pay", ""), sheet.typed["field-account"]) == ("", "Travel")
    assert "Claim of rita Amount 200 Claimed 200 To pay 200" in sheet.page.text("several")
    assert "Lines" not in sheet.page.texts("//*[@id='fields']//*[self::label or self::legend]")
    first, second = (sheet.press("Approve", account="") for _ in range(2))
    assert (first.status_code, first.text) == (207, second.text)
    assert "2 tasks are done" in first.text
    assert values(chosen, "to_pay") == values(chosen, "claimed") == [100, 200]
    assert (values(chosen, "verdict"), values(chosen, "account")) == (["approve"] * 2, [None] * 2)
    assert later.tasks()


def test_each_task_is_checked_by_itself(claims, clerk, user_with):
    small, fine, large, taken = chosen = claims(10, 500, 5000, 600)
    sheet = Sheet(clerk, chosen)
    tasks.claim(user_with("operator"), taken.tasks()[0].id)
    results = sheet.press("Approve", to_pay="50").text
    assert "1 of 4 tasks is done" in results
    assert all(words in results for words in ("Too much.", "uditor", "not among yours"))
    assert values(chosen, "to_pay") == [None, 50, None, None]
    assert "2 tasks are done" in Sheet(clerk, [small, large]).press("Approve", auditor="Kim").text
    assert values([small, fine, large], "auditor") == [None, None, "Kim"]


def test_what_is_wrong_for_every_task_comes_back_in_the_form(claims, clerk):
    sheet = Sheet(clerk, chosen := claims(10, 20))
    assert Page(sheet.press("Approve", to_pay="30")).texts("//*[@class='errorlist']") == ["Too much."]
    assert "Why" in Page(sheet.press("Reject", to_pay="")).texts("//label")[-1]
    assert values(chosen, "verdict") == [None, None]


def test_only_like_tasks_go_together_and_none_from_which_one_is_excluded(office, claims, clerk):
    [fine], [own] = claims(10), claims(20, who="Ann")
    sheet = Sheet(clerk, [fine, own])
    assert "Left out: 1 task" in sheet.page.text("several")
    assert "Claim of Ann" not in sheet.page.text("several")
    assert clerk.get(url("interlock_tasks:several"), {"pick": ids([own])}).status_code == 404
    revised = office.start(CLAIM.replace("Travel", "Meals"), "revised", amount=1, who="rita")
    for other in (office.invoice("a"), revised):
        with pytest.raises(InvalidInput, match="cannot be completed together"):
            several.complete(clerk.user, ids([fine, other]), {"verdict": "approve"})
    results = several.complete(clerk.user, ids([own, fine, fine]), {"verdict": "approve"})
    assert [result.completed for result in results] == [False, True]
    assert own.tasks()


KINDS = """
id: kinds
nodes:
  - id: check
    kind: user_task
    groups: [clerks]
    inputs: {amount: =amount}
    form:
      - {name: urgent, type: boolean, default: =amount > 10}
      - {name: filed, type: checkbox, default: =amount > 10}
      - {name: hours, type: number, default: =amount}
      - {name: remark}
      - {name: total, type: money, currency: EUR, default: '={amount: amount, currency: "EUR"}'}
      - {name: to, type: choice, choices: '=["Desk", string(amount)]'}
      - {type: note, text: ="First " + string(amount)}
      - {type: note, text: ="Second " + string(amount)}
"""


def test_no_and_zero_are_answers_and_an_empty_field_is_as_on_the_tasks_own_page(office, clerk):
    chosen = [office.start(KINDS, amount=amount, remark="Of the last round") for amount in (10, 20)]
    sheet = Sheet(clerk, chosen)
    assert all(text in sheet.page.text("several") for text in ("First 10", "Second 10", "Second 20"))
    assert "Desk" in sheet.page.text("fields")
    assert "10" not in sheet.page.text("fields")
    assert "2 tasks are done" in sheet.press("Complete 2 tasks", urgent="false", hours="0", to="").text
    found = {name: values(chosen, name) for name in ("urgent", "filed", "hours", "remark")}
    assert found == {"urgent": [False] * 2, "filed": [False, True], "hours": [0, 0], "remark": [None] * 2}
    assert [total["amount"] for total in values(chosen, "total")] == [10, 20]
