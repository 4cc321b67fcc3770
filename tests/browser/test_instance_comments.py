"""Two people talk about an instance, one on its page in the monitor and one on its task."""

from playwright.sync_api import expect

PROCESS = """
id: talk
access: {start: [staff]}
nodes: [{id: start, kind: start}, {id: ask, kind: user_task, assignee: participant}, {id: end, kind: end}]
edges: [start -> ask -> end]
"""


def test_comments_arrive_live_and_spare_what_is_typed(server, open_page):
    api = server.api()
    api.post("definitions/", json={"source": PROCESS}).raise_for_status()
    api.post("instances/", json={"definition": "talk", "id": "talk/1"}).raise_for_status()
    [task] = api.get("tasks/").json()["results"]
    viewer = open_page(server, "viewer", "/monitor/instances/talk/1/")
    doer = open_page(server, "participant", f"/tasks/{task['id']}/")
    asking, answering = (page.get_by_label("Write a comment") for page in (viewer, doer))
    expect(doer.locator("#comments")).to_contain_text("The requester reads this.")

    answering.fill("Half a thought")
    asking.press_sequentially("<b>Why</b>, @part")
    viewer.get_by_role("option", name="participant").click()
    asking.press_sequentially("and @worker")
    expect(viewer.locator("#comments")).to_contain_text("has such a name")
    viewer.get_by_role("button", name="Comment", exact=True).dblclick()
    expect(viewer.locator("#comments").get_by_role("alert")).to_contain_text("Not told: @worker.")
    expect(asking).to_have_value("")
    expect(doer.locator(".comment-text")).to_have_text(["<b>Why</b>, @participant and @worker"])
    expect(doer.locator(".mention.own")).to_have_text("@participant")
    expect(answering).to_have_value("Half a thought")

    for _ in range(2):  # the same words again are a new comment
        answering.fill("Yes")
        answering.press("Control+Enter")
        expect(answering).to_have_value("")
    expect(viewer.locator(".comment-text")).to_have_count(3)

    answering.fill("Too late")
    doer.get_by_role("button", name="Complete task").click()
    expect(doer.locator("#comments").get_by_role("alert")).to_contain_text("not posted yet")
    api.post(f"tasks/{task['id']}/assign/", json={"assignee": "operator"}).raise_for_status()
    expect(doer.locator("#comments")).to_contain_text("closed to you")
    expect(doer.locator(".comment-text")).to_have_count(0)
    expect(answering).to_have_value("Too late")
