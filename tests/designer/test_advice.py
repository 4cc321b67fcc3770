import pytest

from tests.designer.analyst import example
from workflow_engine import ProcessDefinition

ORDER = example("order")
COMMENTED = """\
# About the whole
id: notes
nodes:
  # Where it begins
  - {id: a, kind: start, label: "No # comment"}
  - id: b
    kind: user_task  # by hand
    label: Old
edges:
  - a -> b  # the only way
"""


def test_problems_name_elements_as_the_canvas_does(desk, drawn):
    xml = drawn("id: p\nnodes: [{id: 1st step, kind: service_task}]")
    (problem,) = desk.post("check", xml=xml)["problems"]
    assert problem["severity"] == "error" and f' id="{problem["element"]}"' in xml


def test_text_that_says_the_same_is_left_as_it_was_typed(desk, drawn):
    assert desk.post("yaml", xml=drawn(ORDER), previous=ORDER)["yaml"] == ORDER


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_comments_follow_their_subjects_through_a_change_of_the_diagram(desk, drawn, line_end):
    previous = COMMENTED.replace("\n", line_end)
    answer = desk.post("yaml", xml=drawn(COMMENTED.replace("Old", "New")), previous=previous)
    lines = answer["yaml"].splitlines()
    assert answer["dropped"] == [] and lines[0] == "# About the whole"
    assert "id: a" in lines[lines.index("  # Where it begins") + 1]
    assert any("user_task" in line and line.endswith("# by hand") for line in lines)
    assert "  - a -> b  # the only way" in lines
    assert ProcessDefinition.from_yaml(answer["yaml"]).graph.nodes["a"].label == "No # comment"


def test_a_comment_whose_node_is_gone_is_reported(desk, drawn):
    xml = drawn("id: notes\nnodes: [{id: a, kind: start}]")
    assert desk.post("yaml", xml=xml, previous=COMMENTED)["dropped"] == ["# by hand", "# the only way"]


def test_applied_text_keeps_another_tools_attributes(desk, drawn):
    xml = drawn(ORDER).replace('id="pick"', 'id="pick" xmlns:x="urn:x" x:cost="7"')
    merged = desk.post("merge", xml=xml, yaml=ORDER.replace("Pick item", "Fetch"))["xml"]
    assert 'x:cost="7"' in merged and 'name="Fetch"' in merged


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("id: order", "id: [order", 3), ("groups:", "gruops:", 13), ("id: unpaid", "id: paid", 24)],
)
def test_text_that_would_lose_something_is_not_applied(desk, drawn, old, new, line):
    answer = desk.post("merge", xml=drawn(ORDER), yaml=ORDER.replace(old, new))
    assert answer["xml"] is None and line in [problem["line"] for problem in answer["problems"]]


def test_an_expression_error_has_its_column(desk):
    assert desk.post("expression", text="amount > 5")["error"] is None
    assert desk.post("expression", text="amount * * 5")["error"]["column"] == 10
    assert "upper case" in desk.post("expression", text="uper case(name)")["error"]["message"]


def test_a_timer_shows_its_next_firings(desk):
    assert len(desk.post("timer", cycle="R2/PT1H")["firings"]) == 2
    daily = desk.post("timer", cron="30 9 * * *", zone="Asia/Tokyo")["firings"]
    assert [moment[11:16] for moment in daily] == ["00:30"] * 3
    assert "soon" in desk.post("timer", duration="soon")["error"]


def test_a_body_of_the_wrong_shape_is_a_clear_refusal(desk):
    assert "xml" in desk.post("check", 400, xml=5)["detail"]
