"""Cursors of the lists whose key has two columns."""

TWO_TASKS = """
id: two
nodes:
  - {id: start, kind: start}
  - {id: fork, kind: parallel_gateway}
  - {id: a, kind: user_task}
  - {id: b, kind: user_task}
  - {id: end, kind: end}
edges: [start -> fork -> a -> end, fork -> b -> end]
"""


def test_pages_that_end_within_an_instance_lead_on_and_back(api):
    for _ in range(4):
        api.start(TWO_TASKS)
    pages = [api.get("tasks/?limit=3")]
    while pages[-1]["next"]:
        pages.append(api.get(pages[-1]["next"]))

    assert [len(page["results"]) for page in pages] == [3, 3, 2]
    assert [task for page in pages for task in page["results"]] == api.list("tasks/")
    assert [api.get(page["previous"]) for page in pages[1:]] == pages[:-1]
    assert api.get("tasks/?cursor=n1", 400)["detail"] == "That cursor belongs to another list."
