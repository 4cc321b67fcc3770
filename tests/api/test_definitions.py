from tests.api.processes import REVIEW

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


def test_decisions(api):
    assert api.post("definitions/", {"source": DISCOUNT}, 201)["kind"] == "decision"
    assert [found["id"] for found in api.list("decisions/")] == ["discount"]
    assert "decisionTable" in api.get("decisions/discount/?format=dmn")["source"]
    answer = api.send("POST", "decisions/discount/evaluate/", {"variables": {"amount": 100}})
    assert f'"value": 0.{"3" * 34},' in answer.text
    assert answer.json()["rules"][0]["number"] == 1
    api.post("decisions/discount/evaluate/", {"variables": {"amount": 600}}, 422)
