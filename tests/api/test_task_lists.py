"""The inbox's orders, filters and several at once, over REST."""

import pytest

ERRAND = """
id: NAME
nodes:
  - id: do
    kind: user_task
    title: =what
    priority: =level
    groups: [clerks]
    form: [{name: hours, type: number, max: 5, default: =level / 10, required: true}]
"""


@pytest.fixture(autouse=True)
def errands(api):
    for name, what, level in [("b", "Paint", 10), ("a", "Sweep", 90), ("b", "Mend", 50), ("a", "Paint", 40)]:
        source = ERRAND.replace("NAME", name) + (f"    due: {level}d\n" if name == "b" else "")
        api.start(source, f"{name}{level}", what=what, level=level)


def every_page(api, query):
    found, address = [], f"tasks/?limit=1&{query}"
    while address:
        page = api.get(address)
        found, address = found + [task["instance_id"] for task in page["results"]], page["next"]
    return " ".join(found)


def test_pages_follow_each_order_and_filter(api):
    expected = {
        "sort=due": "b10 b50 a90 a40",
        "sort=priority": "a90 b50 a40 b10",
        "sort=process": "a90 a40 b10 b50",
        "sort=title": "b50 b10 a40 a90",
        "q=PAINT&sort=priority": "a40 b10",
        "min_priority=40&max_priority=50&definition=a": "a40",
        "has_due=false&title=sw&group=Clerks": "a90",
        "due_after=2001-01-01T00:00Z&instance=b50": "b50",
        "due_before=2001-01-01T00:00Z": "",
        "sort=due&instance=none": "",
        "sort=due&mine=true": "",
    }
    assert {query: every_page(api, query) for query in expected} == expected
    cursor = api.get("tasks/?sort=due&limit=1")["next"]
    for other in (
        cursor.replace("sort=due", "sort=title"),
        cursor.replace("sort=due", ""),
        "tasks/?q=a&cursor=n1",
    ):
        assert "another list" in api.get(other, 400)["detail"]


def test_several_are_completed_with_a_result_for_each(api):
    ids = [task["id"] for task in api.list("tasks/?definition=a")]
    results = api.post("tasks/complete/", {"tasks": [*ids, "gone-1"]})["results"]
    assert [(it["completed"], bool(it["error"])) for it in results] == [
        (False, True),
        (True, False),
        (False, True),
    ]
    assert api.get("instances/a40/")["variables"]["hours"] == 4
    unlike = [task["id"] for task in api.list("tasks/")]
    assert "together" in api.post("tasks/complete/", {"tasks": unlike}, 400)["detail"]
    api.post("tasks/complete/", {"tasks": []}, 400)
