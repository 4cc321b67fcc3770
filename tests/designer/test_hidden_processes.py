"""The designer shows a user only the processes that `queries.visibility` allows."""

import pytest

from designer.models import Draft, new_token
from tests.designer.test_simulation import NOW
from workflow_engine import WorkflowEngine
from workflow_engine.queries import visibility

SECRET = "{id: secret, name: Secret, nodes: [{id: t, kind: user_task}]}"
CALLER = "{id: open, name: Open, nodes: [{id: c, kind: call_activity, process: secret}]}"


@pytest.fixture
def drafts(desk, monkeypatch):
    engine = WorkflowEngine.durable()
    engine.publish(SECRET)
    engine.publish(CALLER)
    engine.start("secret", "hidden-1")
    assert len(desk.library()) == 2
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset({"open"}))
    return {draft.definition_id: draft for draft in Draft.objects.all()}


def test_a_hidden_process_is_not_listed_and_its_draft_is_not_found(desk, drafts):
    assert desk.library() == [("Open", "Published v1")]
    assert [it["id"] for it in desk.get("callable/").json()["processes"]] == ["open"]
    secret = drafts["secret"]
    for path in ("", "file/", "download/", "versions/", "versions/1/", "start/", "scenarios/files/"):
        desk.get(f"{drafts['open'].pk}/{path}")
        desk.get(f"{secret.pk}/{path}", 404)
    desk.get("processes/secret/", 404)
    desk.post(f"{drafts['open'].pk}/restore", 404, id="secret", number=1)
    desk.get("instances/hidden-1/", 404)
    body = {"xml": secret.xml, "revision": new_token(), "parents": [secret.revision]}
    for action in ("save", "review", "publish", "scenarios"):
        desk.post(f"{secret.pk}/{action}", 404, **body)
    content = {"xml": secret.xml}
    for action in ("edit", "typed", "poll", "presence"):
        desk.post(
            f"{secret.pk}/{action}",
            404,
            tab="t",
            number=1,
            content=content,
            base=content,
            typed=None,
            replaces=[],
        )
    for action in ("duplicate", "archive"):
        assert desk.client.post(f"/designer/{secret.pk}/{action}/").status_code == 404


def test_a_draft_stays_hidden_when_its_id_is_changed_to_a_visible_one(desk, drafts):
    Draft.objects.filter(published_as="secret").update(definition_id="open")
    desk.get(f"{drafts['secret'].pk}/file/", 404)


def test_a_simulation_does_not_run_a_hidden_process(desk, drafts):
    run = desk.post("simulate", xml=drafts["open"].xml, now=NOW, steps=[{"start": {}}])
    assert run["troubles"] == {"c": "failed"}


def test_an_instance_that_called_a_hidden_one_is_not_said_to_be_too_large(desk, drafts):
    WorkflowEngine.durable().start("open", "caller-1")
    page = desk.get("instances/caller-1/", 409).text
    assert "<h1>Cannot be simulated</h1>" in page and "you may not see" in page
    assert "too large" not in page.lower()


def test_a_file_that_also_holds_a_hidden_process_is_not_published(desk, drafts):
    draft = desk.upload(f"{CALLER}\n---\n{SECRET}")
    assert "may not publish" in desk.publish(draft, 409)["detail"]


def test_a_user_who_sees_no_process_has_an_empty_library(desk, drafts, monkeypatch):
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset())
    assert desk.library() == []
