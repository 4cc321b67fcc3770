"""Drafts of decisions, by the calls that their pages make."""

import pytest
from lxml import etree

from designer.models import DecisionDraft, Draft, new_token
from tests.decisions.tables import DISCOUNT, PRICE, dmn
from workflow_engine import DecisionDefinition, WorkflowEngine

pytestmark = pytest.mark.django_db


def upload(desk, source):
    response = desk.send_file(source)
    assert response.status_code == 200, response.content
    return DecisionDraft.objects.latest("pk")


def save(desk, draft, old, new):
    assert old in draft.xml
    body = {"xml": draft.xml.replace(old, new), "revision": new_token(), "parents": [draft.revision]}
    return desk.post(f"decisions/{draft.pk}/save", **body)


def publish(desk, draft, status=200):
    draft.refresh_from_db()
    return desk.post(f"decisions/{draft.pk}/publish", status, revision=draft.revision, note="Why")


def library(desk, query=""):
    cards = desk.client.get(f"/designer/decisions/?{query}").context["cards"]
    return [(draft.name, status["words"]) for draft, status in cards]


def test_a_new_decision_is_sound_and_has_an_id_of_its_own(desk):
    for _ in range(2):
        desk.client.post("/designer/decisions/new/", {"name": "Order size"})
    first, second = DecisionDraft.objects.order_by("pk")
    assert (first.definition_id, second.definition_id) == ("order-size", "order-size_2")
    assert desk.post("decisions/check", xml=first.xml)["problems"] == []
    assert (library(desk), desk.library()) == ([("Order size", "Draft")] * 2, [])


def test_an_import_goes_by_content_and_refuses_yaml_that_would_lose_something(desk):
    assert upload(desk, DecisionDefinition.from_yaml(DISCOUNT).to_dmn().encode("utf-16")).name == "Discount"
    refused = desk.send_file(DISCOUNT.replace("description", "descripton"))
    assert refused.status_code == 400
    assert "Did you mean 'description'?" in refused.json()["detail"]
    assert (DecisionDraft.objects.count(), Draft.objects.count()) == (1, 0)


def test_publishing_reviews_changes_and_keeps_versions(desk):
    draft = upload(desk, DISCOUNT)
    assert publish(desk, draft)["draft"]["status"]["words"] == "Published v1"
    assert save(desk, draft, "0.10", "0.12")["draft"]["status"]["words"] == "Changed since v1"
    draft.refresh_from_db()
    review = desk.post(f"decisions/{draft.pk}/review", xml=draft.xml)
    assert (review["versions"][0]["number"], review["conflicts"]) == (2, [])
    [change] = review["changes"]
    assert change["sentence"] == "Changed rule 2: rate from 0.10 to 0.12."
    publish(desk, draft)
    newest, oldest = desk.get(f"decisions/{draft.pk}/versions/").json()["versions"]
    assert (newest["number"], newest["note"], newest["author"]) == (2, "Why", draft.updated_by)
    assert b"0.10" in desk.client.get(oldest["url"]).content
    for query in ("", "decision=discount&version=x", "decision=discount&version=3", "decision=%00&version=1"):
        desk.get(f"decisions/version/?{query}", 404)


def test_an_error_is_saved_but_not_published(desk):
    draft = upload(desk, DISCOUNT)
    save(desk, draft, "0.10", "0.10 *")
    assert "rule 2, output 1" in publish(desk, draft, 400)["detail"]
    [problem] = desk.post("decisions/check", xml=draft.xml)["problems"]
    assert problem["element"] == {"id": "discount", "parts": ["rule 2, output 1"]}


def test_a_draft_whose_last_decision_is_deleted_is_saved(desk):
    draft = upload(desk, DISCOUNT)
    assert save(desk, draft, draft.xml, dmn(""))["draft"]["name"] == "Discount"
    assert [problem["code"] for problem in desk.post("decisions/check", xml=dmn(""))["problems"]] == ["empty"]
    desk.client.post(f"/designer/decisions/{draft.pk}/duplicate/")
    assert len(library(desk)) == 2


def test_the_second_of_two_editors_gets_a_copy(desk):
    draft = upload(desk, DISCOUNT)
    save(desk, draft, "0.10", "0.11")
    answer = save(desk, draft, "0.10", "0.12")
    assert answer["conflict"]["page"] == draft.get_absolute_url() != answer["urls"]["page"]
    assert [("0.11" in each.xml, "0.12" in each.xml) for each in DecisionDraft.objects.order_by("pk")] == [
        (True, False),
        (False, True),
    ]


def test_a_deployed_file_gets_one_draft_and_links_lead_to_it(desk):
    WorkflowEngine.durable().publish(PRICE)
    assert library(desk) == [("price", "Published v1")]
    response = desk.client.get("/designer/decisions/published/discount/?version=1&rules=2")
    page = DecisionDraft.objects.get().get_absolute_url()
    assert response.url == f"{page}?decision=discount&version=1&rules=2"
    desk.get("decisions/published/nothing/", 404)


def test_replacing_another_files_decision_is_announced(desk):
    WorkflowEngine.durable().publish(DISCOUNT)
    draft = upload(desk, PRICE)
    review = desk.post(f"decisions/{draft.pk}/review", xml=draft.xml)
    assert [it["name"] for it in review["conflicts"]] == ["Discount"]


@pytest.mark.parametrize("variables", [True, False])
def test_a_copy_works_alike_and_replaces_nothing(desk, variables):
    root = etree.fromstring(DecisionDefinition.from_yaml(PRICE).to_dmn().encode())
    etree.strip_elements(root, *([] if variables else ["{*}variable"]))
    desk.client.post(f"/designer/decisions/{upload(desk, etree.tostring(root)).pk}/duplicate/")
    copy = DecisionDefinition.from_dmn(DecisionDraft.objects.latest("pk").xml)
    assert [each.id for each in (copy, *copy.companions)] == ["price-copy", "discount-copy"]
    assert copy.evaluate({"amount": 1000}).value == 900
    assert copy.decision.layout == DecisionDefinition.from_dmn(etree.tostring(root)).decision.layout


def test_archiving(desk):
    desk.client.post(f"/designer/decisions/{upload(desk, DISCOUNT).pk}/archive/")
    assert (library(desk), library(desk, "archived&q=DISC")) == ([], [("Discount", "Draft")])


def test_trying_reads_what_is_typed_by_its_type(desk):
    xml = DecisionDefinition.from_yaml(PRICE).to_dmn()
    asked = desk.post("decisions/check", xml=xml)["questions"]["price"]
    assert [(each["name"], each["type"]) for each in asked] == [("amount", "number"), ("tier", "string")]

    def tried(amount):
        return desk.post(
            "decisions/trial", xml=xml, decision="price", variables=[["amount", amount], ["tier", "1"]]
        )

    assert [(step["value"], step["rules"]) for step in tried(" 1000 ")["steps"]] == [(0.1, [2]), (900, [])]
    assert tried("lots")["error"].startswith("'amount' must be a number")


def test_exported_yaml_keeps_its_comments(desk):
    draft = upload(desk, f"# Agreed with sales\n{DISCOUNT}")
    answer = desk.post("export", xml=draft.xml, yaml=draft.yaml, format="yaml")
    assert answer["text"].startswith("# Agreed with sales\nid: discount")


def test_a_viewer_looks_and_tries(desk, desk_of):
    draft, viewer = upload(desk, DISCOUNT), desk_of("viewer")
    assert viewer.get(f"decisions/{draft.pk}/").context["config"]["canEdit"] is False
    assert viewer.post("decisions/trial", xml=draft.xml, decision="discount")["steps"][0]["value"] == 0
