"""A second person's approval: the rule, what an approval is for, and who may give it."""

import pytest

from designer.models import DecisionDraft, Draft
from tests.designer.test_publishing import FEE, QUOTE, RATE, Tab, both_kinds, calling, live, with_scenario
from workflow_engine import WorkflowEngine
from workflow_engine.access.models import Token
from workflow_engine.access.review_rules import current_rule
from workflow_engine.access.tokens import issue_token
from workflow_engine.queries import visibility
from workflow_engine.users.roles import set_roles

RULE = "/designer/review-rule/"


class Person:
    """Each act opens the draft afresh, as a tab that follows the others' edits has it."""

    def __init__(self, desk):
        self.desk, self.client, self.user = desk, desk.client, desk.client.user

    def upload(self, source):
        assert self.desk.send_file(source).status_code == 200
        return (DecisionDraft if "rules:" in source else Draft).objects.latest("pk")

    def tab(self, draft):
        draft.refresh_from_db()
        return Tab(self.desk, draft)

    def edit(self, draft, old="111", new="222"):
        return self.tab(draft).edit(old, new).draft

    def sees(self, draft):
        return self.tab(draft).review()["approval"]

    def step(self, draft, action, status=200, **body):
        return self.tab(draft).call("review/step", status, action=action, **body)

    def approve(self, draft, status=200, **body):
        return self.step(draft, "approve", status, **{"basis": self.sees(draft)["basis"], **body})

    def publish(self, draft, status=200, **body):
        return self.tab(draft).publish(status, **body)

    def require(self, scope="everything", status=302, **chosen):
        response = self.client.post(RULE, {"shown": current_rule().pk or "", "scope": scope, **chosen})
        assert response.status_code == status
        return response

    def waiting(self):
        return [it.draft.name for it in self.client.get("/designer/").context["waiting"]]


@pytest.fixture
def engine(db):
    return WorkflowEngine.durable()


@pytest.fixture
def admin(desk_of):
    return Person(desk_of("admin"))


@pytest.fixture
def team(desk_of):
    return [Person(desk_of("analyst", name=name)) for name in ("ann", "bo", "cy")]


@pytest.fixture
def requested(team, admin):
    """Publishes a first version before there is a rule, and has `ann` ask for a review of a second."""

    def request(source=FEE, scenario=False):
        ann = team[0]
        ann.publish(draft := ann.upload(source))
        admin.require()
        ann.edit(draft)
        if scenario:
            with_scenario(ann.desk, ann.tab(draft))
        ann.step(draft, "request", remark="Dearer")
        return draft

    return request


@both_kinds
def test_a_draft_is_held_back_until_another_approves_and_the_version_says_who(team, admin, engine, source):
    ann, bo, _ = team
    ann.publish(draft := ann.upload(source))
    ann.edit(draft)
    assert ann.sees(draft) is None
    ann.step(draft, "request", 409)
    admin.require()
    for person in (ann, admin):
        assert "second person's approval" in person.publish(draft, 409, approved_by=["bo"])["detail"]
    bo.approve(draft, 409)
    assert ann.step(draft, "request")["draft"]["review"]["words"] == "In review"
    assert (ann.waiting(), bo.waiting(), ann.sees(draft)["lacking"]) == ([], [draft.name], ["ann"])
    assert "your own work" in ann.approve(draft, 409)["detail"]

    bo.step(draft, "reject", 400, remark=" ")
    assert bo.step(draft, "reject", remark="Too dear")["draft"]["review"]["state"] == "rejected"
    admin.approve(draft, 409)
    ann.step(draft, "request")
    ann.publish(draft, 409)
    bo.approve(draft)
    assert ann.publish(draft)["draft"]["review"] is None
    assert (live(engine, source).author, live(engine, source).approved_by) == ("ann", ("bo",))
    prefix = "decisions/" * (source is RATE)
    assert [it["approvedBy"] for it in ann.desk.get(f"{prefix}{draft.pk}/versions/").json()["versions"]] == [
        ["bo"],
        [],
    ]
    assert "Published version 2, approved by bo" in admin.client.get("/monitor/audit/").text

    bo.edit(draft, "222", "333")
    bo.publish(draft, 409)
    bo.step(draft, "request")
    assert ann.approve(draft)["draft"]["review"]["state"] == "approved"


@both_kinds
def test_an_edit_withdraws_an_approval_for_good_and_looking_does_not(team, requested, source):
    (ann, bo, cy), draft = team, requested(source)
    seen = bo.sees(draft)["basis"]
    bo.approve(draft)
    tab = cy.tab(draft)
    approved = tab.revision
    tab.call("save", xml=tab.xml, yaml="# As the YAML view writes it", revision="looked", parents=[approved])
    assert cy.sees(draft)["state"] == "approved"

    assert ann.edit(draft, "222", "333")["review"]["words"] == "Approval withdrawn"
    tab.call("save", xml=tab.xml, revision=approved, parents=[ann.tab(draft).revision])
    assert "the draft was edited afterwards" in ann.publish(draft, 409)["detail"]
    assert "while you were looking" in bo.approve(draft, 409, basis=seen)["detail"]
    assert bo.waiting() == [draft.name]
    bo.approve(draft)
    ann.publish(draft)


def test_a_review_describes_the_stored_draft_whatever_the_tab_holds(team, requested):
    tab = team[1].tab(draft := requested())
    team[0].edit(draft, "222", "333")
    review = tab.review()
    assert "333" in review["changes"][0]["sentence"]
    assert review["revision"] == Draft.objects.get().revision != tab.revision


@both_kinds
def test_another_version_going_live_withdraws_it(team, requested, engine, source):
    (ann, bo, _), draft = team, requested(source)
    bo.approve(draft)
    engine.publish(calling("unrelated", "nothing"))
    seen = ann.sees(draft)
    assert seen["state"] == "approved"
    engine.publish(source.replace("111", "999"))
    consent = {"replace": True, "numbers": {draft.definition_id: 3}}
    assert "another version was published" in ann.publish(draft, 409, **consent)["detail"]
    bo.approve(draft, 409, basis=seen["basis"])
    bo.approve(draft)
    ann.publish(draft, **consent)


def test_rewriting_or_deleting_a_scenario_withdraws_it_and_adding_one_does_not(team, requested):
    (ann, bo, _), draft = team, requested(scenario=True)
    bo.approve(draft)
    with_scenario(ann.desk, ann.tab(draft), "Another")
    assert ann.sees(draft)["state"] == "approved"
    with_scenario(ann.desk, ann.tab(draft))
    assert "a scenario was changed" in ann.publish(draft, 409)["detail"]
    bo.approve(draft)
    ann.tab(draft).call("scenarios/delete", id=draft.scenarios.first().pk)
    assert "a scenario was changed" in ann.publish(draft, 409)["detail"]


def test_the_publisher_cannot_accept_a_failure_that_the_approver_has_not(team, admin, engine):
    ann, bo, _ = team
    engine.publish(RATE)
    with_scenario(ann.desk, ann.tab(draft := ann.upload(QUOTE)))
    admin.require()
    ann.step(draft, "request")
    bo.approve(draft)
    engine.publish(RATE.replace("111", "222"))
    failing = [draft.scenarios.get().pk]
    for despite in (False, True, failing):
        ann.publish(draft, 409, despite_scenarios=despite)
    assert ann.sees(draft)["steps"][-1]["withdrawn"] == "a scenario began to fail afterwards"
    bo.approve(draft, despite_scenarios=failing)
    ann.publish(draft, despite_scenarios=failing)


def test_co_authors_approve_each_other_or_one_outsider_approves_all(team, requested, engine):
    (ann, bo, cy), draft = team, requested()
    bo.edit(draft, "222", "333")
    bo.approve(draft)
    assert ann.sees(draft)["lacking"] == ["bo"]
    bo.approve(draft, 409)
    assert "the work of bo" in bo.publish(draft, 409)["detail"]
    ann.approve(draft)
    bo.publish(draft)
    assert engine.deployment("fee").approved_by == ("bo", "ann")

    ann.edit(draft, "333", "444")
    bo.step(draft, "request")
    assert cy.sees(draft)["lacking"] == ["bo", "ann"]
    cy.approve(draft)
    cy.publish(draft)
    assert engine.deployment("fee").approved_by == ("cy",)


@pytest.mark.parametrize("route", ["import", "new", "duplicate", "conflict", "earlier release"])
def test_nobody_sheds_authorship_by_having_another_ask(team, admin, route):
    ann, bo, _ = team
    admin.require()
    ann.client.post("/designer/new/", {"starter": "approval"}) if route == "new" else ann.upload(FEE)
    draft = Draft.objects.get()
    if route == "duplicate":
        bo.client.post(f"/designer/{draft.pk}/duplicate/")
    elif route == "conflict":
        old = bo.tab(draft)
        ann.edit(draft)
        old.edit("111", "333")
    elif route == "earlier release":
        Draft.objects.update(authors=None, former_ids=None, edits=0)
        bo.edit(draft)
    draft = Draft.objects.latest("pk")
    bo.step(draft, "request")
    ann.user.username = "anna" if route != "earlier release" else "ann"
    ann.user.save()
    ann.approve(draft)
    assert bo.sees(draft)["lacking"] == ["ann"]
    bo.publish(draft, 409)


@pytest.mark.parametrize("loss", ["deactivated", "role", "deleted", "second thoughts", "cancelled"])
def test_an_approval_ends_with_its_approver_or_its_request(team, requested, loss):
    (ann, bo, _), draft = team, requested()
    bo.approve(draft)
    if loss == "deactivated":
        type(bo.user).objects.filter(pk=bo.user.pk).update(is_active=False)
    elif loss == "role":
        set_roles(bo.user, ["viewer"])
        bo.step(draft, "reject", 403, remark="No")
    elif loss == "deleted":
        bo.user.delete()
    else:
        bo.step(draft, "cancel" if loss == "cancelled" else "reject", remark="No")
        ann.step(draft, "request")
    assert "has yet to approve the work of ann" in ann.publish(draft, 409)["detail"]


@both_kinds
def test_a_chosen_id_is_not_left_behind_by_an_import_a_copy_or_a_new_id(team, admin, engine, source):
    ann, bo, _ = team
    ann.publish(draft := ann.upload(source))
    id_, kind = draft.definition_id, "processes" if source is FEE else "decisions"
    admin.require("chosen", **{kind: [id_]})
    ann.publish(ann.upload(source.replace(f"id: {id_}", "id: free")))
    ann.publish(
        ann.upload(
            (RATE if source is FEE else FEE)
            .replace("id: rate", "id: fee")
            .replace("id: fee\nname: Fee", "id: rate")
        )
    )

    imported = ann.upload(source.replace("111", "222"))
    assert "approval" in ann.publish(imported, 409, replace=True, numbers={id_: 2})["detail"]
    ann.client.post(f"{draft.get_absolute_url()}duplicate/")
    copy = type(draft).objects.latest("pk")
    for number, each in enumerate((imported, draft)):
        ann.edit(each, f'id="{id_}"', f'id="renamed{number}"')
    for each in (copy, imported, draft):
        assert ann.sees(each)["inheritedFrom"] == [id_]
        assert "approval" in ann.publish(each, 409)["detail"]

    ann.step(draft, "request")
    bo.approve(draft)
    ann.publish(draft)
    assert getattr(current_rule(), kind) == [id_, "renamed1"]
    ann.edit(draft)
    ann.publish(draft, 409)


def test_a_second_process_in_the_file_is_covered_and_its_changes_are_shown(team, admin, engine):
    ann = team[0]
    engine.publish(FEE)
    admin.require("chosen", processes=["fee"])
    draft = ann.upload(f"{calling('outer', 'fee')}\n---\n{FEE.replace('111', '222')}")
    assert "approval" in ann.publish(draft, 409, replace=True, numbers={"outer": 1, "fee": 2})["detail"]
    [other] = ann.tab(draft).review()["otherChanges"]
    assert other["id"] == "fee" and any("222" in it["sentence"] for it in other["changes"])


def test_only_an_admin_changes_the_rule_and_each_change_is_recorded(team, admin, requested, engine):
    ann, draft = team[0], requested()
    assert ann.client.get(RULE).status_code == 403
    ann.require("nothing", 403)
    assert "Choose at least one" in admin.require("chosen", 200).text
    assert "the rule changed while" in admin.require("nothing", 200, shown="").text
    ann.publish(draft, 409)

    engine.publish(RATE)
    engine.publish(QUOTE)
    admin.require("chosen", processes=["quote"])
    change = "no longer required for everything; required for the process quote"
    assert (current_rule().changed_by, current_rule().change) == ("admin", change)
    assert change in admin.client.get("/monitor/audit/").text
    assert "call the decision rate, which can still" in admin.client.get(RULE).text
    assert ann.publish(draft)["draft"]["version"] == 2
    assert "by ann, without approval" in ann.client.get("/monitor/processes/fee/").text


@both_kinds
def test_over_rest_only_a_token_that_an_admin_chose_deploys_what_is_covered(team, admin, client, source):
    def deploy(sender, text=source, token=None):
        headers = {"Authorization": f"Token {token}"} if token else {}
        return sender.post("/api/v1/definitions/", {"source": text}, "application/json", headers=headers)

    ann, pipeline, _ = team
    chosen = {"processes" if source is FEE else "decisions": [ann.upload(source).definition_id]}
    secret = issue_token(pipeline.user, "Pipeline")
    admin.require("chosen", tokens=[Token.objects.get().pk], **chosen)
    for person in (ann, pipeline, admin):
        assert deploy(person.client).status_code == 403
        assert deploy(client, token=issue_token(person.user)).status_code == 403
    other = source.replace("id: fee", "id: other").replace("id: rate", "id: other")
    assert deploy(ann.client, f"{other}\n---\n{source}").status_code == 403
    assert deploy(ann.client, other).status_code == 201
    assert deploy(client, token=secret).json()["approved_by"] == []
    admin.require("chosen", **chosen)
    assert deploy(client, token=secret).status_code == 403


def test_the_review_of_a_hidden_process_is_hidden(team, admin, requested, monkeypatch):
    bo, draft = team[1], requested()
    assert "Dearer" in bo.desk.get("reviews/").json()["waiting"]
    basis = bo.sees(draft)["basis"]
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset())
    overview = bo.desk.get("reviews/").json()
    assert (overview["waiting"].strip(), overview["badges"], bo.waiting()) == ("", {}, [])
    bo.step(draft, "approve", 404, basis=basis)
    assert admin.client.get(RULE).status_code == 403
