import pytest

from tests.api.processes import REVIEW
from tests.conversion.samples import ANNOTATED
from workflow_engine import InvalidInput, WorkflowEngine

DISCOUNT = """
id: discount
inputs: [amount]
outputs: [rate]
rules:
  - {when: [">= 100"], then: ["=1 / 3"]}
  - {when: ["> 500"], then: [0.5]}
"""


def test_the_same_text_again_makes_no_new_version(api):
    first = api.post("definitions/", {"source": REVIEW, "note": "first"}, 201)
    assert (first["id"], first["version"], first["author"], first["kind"]) == (
        "review",
        1,
        "admin",
        "process",
    )
    assert api.post("definitions/", {"source": REVIEW}, 200) == first
    second = api.post("definitions/", {"source": f"{REVIEW}name: Review\n"}, 201)
    assert api.list("definitions/") == [second]
    assert api.list("definitions/?id=review") == [second, first]
    assert api.get("definitions/review/?version=1")["source"] == REVIEW
    api.get("definitions/review/?version=3", 404)


def test_bpmn_goes_out_and_in(api):
    xml = api.get(f"definitions/{api.publish(REVIEW)}/?format=bpmn")["source"]
    assert xml.startswith("<?xml")
    assert api.post("definitions/", {"source": xml}, 201)["version"] == 2


def test_a_wrong_definition_is_told_by_line(api):
    broken = {"source": REVIEW.replace("user_task", "usr_task")}
    [found] = api.post("definitions/", broken, 400)["problems"]
    assert (found["line"], found["severity"]) == (5, "error")
    assert api.post("checks/", broken)["problems"] == [found]
    assert api.post("checks/", {"source": REVIEW})["problems"] == api.list("definitions/") == []


def test_a_converted_source_has_the_comments_and_says_what_it_lacks(api):
    api.post("definitions/", {"source": ANNOTATED}, 201)
    answer = api.get("definitions/p/?format=yaml")
    assert "# Annotation: Mind the deadline" in answer["source"]
    assert "1 group: 'Back office'" in answer["left_out"]
    assert api.get("definitions/p/")["left_out"] == api.get("definitions/p/?format=bpmn")["left_out"] == []


def test_decisions(api):
    assert api.post("definitions/", {"source": DISCOUNT}, 201)["kind"] == "decision"
    assert [found["id"] for found in api.list("decisions/")] == ["discount"]
    assert "decisionTable" in api.get("decisions/discount/?format=dmn")["source"]
    answer = api.send("POST", "decisions/discount/evaluate/", {"variables": {"amount": 100}})
    assert f'"value": 0.{"3" * 34},' in answer.text
    assert answer.json()["rules"][0]["number"] == 1
    api.post("decisions/discount/evaluate/", {"variables": {"amount": 600}}, 422)


@pytest.mark.parametrize("source", [REVIEW, DISCOUNT], ids=["process", "decision"])
def test_a_version_keeps_who_approved_it_in_either_store(world, source):
    engine = world.engine
    first = engine.publish(source, "ann", approved_by=["bo", "cy", "bo"])
    second = engine.publish(f"{source}name: Other\n")
    listed = engine.deployments("review") or engine.decisions("discount")
    assert [it.approved_by for it in (first, second, *listed)] == [("bo", "cy"), (), (), ("bo", "cy")]
    for wrong in ("bo", [""], None):
        with pytest.raises(InvalidInput):
            engine.publish(source, approved_by=wrong)


def test_neither_a_request_nor_an_export_can_claim_an_approval(api):
    api.post("definitions/", {"source": REVIEW, "approved_by": ["bo"]}, 400)
    elsewhere = WorkflowEngine.in_memory()
    elsewhere.publish(REVIEW, approved_by=["bo"])
    export = elsewhere.start("review").export()
    export["definitions"][0]["approved_by"] = ["bo"]
    assert WorkflowEngine.durable().restore(export).definition.id == "review"
    assert api.get("definitions/review/")["approved_by"] == []
