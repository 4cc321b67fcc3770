"""Comments on instances: who takes part, and what becomes of them."""

import pytest
from django.http import QueryDict
from django.test import Client

from monitor.live.regions import REGIONS
from tests.notifications.conftest import ORDER, order
from workflow_engine import InvalidInput, NotFound, ProcessDefinition
from workflow_engine.access import comments, tasks
from workflow_engine.queries import visibility
from workflow_engine.runtime.maintenance import retention
from workflow_engine.store import models

CHECK = """
id: check
nodes: [{id: start, kind: start}, {id: look, kind: user_task, assignee: sam}, {id: end, kind: end}]
edges: [start -> look -> end]
"""
CALLING = ORDER.replace("start -> approve", "start -> call -> approve").replace(
    "nodes:", "nodes:\n  - {id: call, kind: call_activity, process: check}"
)


@pytest.fixture
def engine(durable_engine, people):
    return durable_engine


@pytest.fixture
def signed_in(people):
    def make(name):
        client = Client()
        client.force_login(people[name])
        return client

    return make


def texts(user, instance_id):
    return [comment.text for comment in comments.thread(user, instance_id)]


def test_only_those_with_a_part_read_or_write_by_any_route(engine, people, signed_in):
    def admitted(instance_id):
        names, rest = [], f"/api/v1/instances/{instance_id}/comments/"
        for name, user in people.items():
            client, query = signed_in(name), f"?instance={instance_id}"
            routes = {
                client.get(rest).status_code != 404,
                client.post(rest, {"text": "x"}, "application/json").status_code != 404,
                client.post(f"/tasks/comments/{query}", {"text": "x"}).status_code != 404,
                client.get(f"/tasks/comments/people/{query}").status_code != 404,
                "Too dear"
                in REGIONS["comments"].render(user, QueryDict(f"thread={instance_id}&comments=all")).html,
            }
            assert len(routes) == 1, name
            names += [name] * routes.pop()
        return names

    instance = order(engine, id="orders/1")
    comments.post(people["fay"], instance.id, "Too dear, @sam")
    assert admitted(instance.id) == ["rita", "fay", "finn", "vic", "olga"]
    tasks.claim(people["fay"], task := instance.tasks()[0].id)
    assert admitted(instance.id) == ["rita", "fay", "vic", "olga"]
    tasks.complete(people["fay"], task, {})
    assert admitted(instance.id) == ["rita", "vic", "olga"]
    assert admitted("missing") == admitted("%00") == []
    assert Client().get("/api/v1/instances/orders/1/comments/").status_code == 401


def test_an_excluded_person_has_no_part(engine, people):
    instance = order(engine, ORDER.replace("=initiator", "finn"))
    assert [comments.may_read(people[name], instance.id) for name in ("fay", "finn")] == [True, False]


def test_only_readers_are_offered(engine, signed_in):
    url = f"/tasks/comments/people/?instance={order(engine).id}&text="
    offered = [[it["name"] for it in signed_in("fay").get(url + text).json()["people"]] for text in ("", "I")]
    assert offered == [["rita", "finn", "olga", "vic"], ["rita", "finn", "vic"]]


def test_a_called_instance_shares_the_thread_unless_a_process_is_hidden(engine, people, monkeypatch):
    engine.deploy(ProcessDefinition.from_yaml(CHECK))
    outer = order(engine, CALLING).id
    engine.run_until_idle()
    inner = models.Instance.objects.get(parent_id=outer).id
    comments.post(people["rita"], outer, "Outer")
    comments.post(people["sam"], inner, "Inner")
    assert texts(people["sam"], inner) == texts(people["rita"], outer) == ["Outer", "Inner"]
    assert not comments.may_read(people["fay"], outer)

    shown = {"sam": {"check"}, "vic": {"order"}}
    monkeypatch.setattr(visibility, "visible_processes", lambda user: shown.get(user.username))
    assert (texts(people["sam"], inner), texts(people["vic"], outer)) == (["Inner"], ["Outer"])
    assert comments.post(people["rita"], outer, "@sam @vic").not_told == ["sam"]


def test_text_stays_text_within_limits_and_is_posted_once(engine, people, signed_in, monkeypatch):
    instance, fay = order(engine), signed_in("fay")
    form = {"text": " <img src=x> {{ 1 }}\r\n@rita @<b>x @nobody ", "idempotency_key": "k"}
    for _ in range(2):
        answer = fay.post(f"/tasks/comments/?instance={instance.id}", form)
        assert "Not told: @nobody." in answer["HX-Trigger"]
    assert texts(people["rita"], instance.id) == ["<img src=x> {{ 1 }}\n@rita @<b>x @nobody"]
    page = fay.get(f"/tasks/{instance.tasks()[0].id}/").text
    assert '&lt;img src=x&gt; {{ 1 }}\n<span class="mention">@rita</span> @&lt;b&gt;' in page
    assert "The requester reads this" in page
    own = signed_in("rita").get(f"/tasks/requests/{instance.tasks()[0].id.partition('-')[0]}/").text
    assert "Whoever has an open task here" in own

    for text in (" \n", "x" * 5001, "a\0b", "\ud800", None):
        with pytest.raises(InvalidInput):
            comments.post(people["fay"], instance.id, text)
    monkeypatch.setattr(comments, "MAX_COMMENTS", 3)
    for text in ("x" * 5000, "Last"):
        comments.post(people["fay"], instance.id, text)
    with pytest.raises(InvalidInput, match="full"):
        comments.post(people["fay"], instance.id, "One more")
    first = fay.get(f"/api/v1/instances/{instance.id}/comments/?limit=2").json()
    assert [it["text"] for it in fay.get(first["next"]).json()["results"]] == ["Last"]


def test_comments_are_purged_exported_and_restored_with_their_instance(engine, people, fake_clock):
    instance = order(engine)
    comments.post(people["fay"], instance.id, "Héllo, @rita")
    before = comments.thread(people["vic"], instance.id)
    instance.terminate("No")
    export = instance.export()
    fake_clock.advance("1d")
    assert sum(retention.remove(engine.now(), None)) == 1
    assert not models.Comment.objects.exists()
    with pytest.raises(NotFound):
        comments.thread(people["vic"], instance.id)
    engine.restore(export)
    [after] = comments.thread(people["vic"], instance.id)
    assert vars(after) | {"id": 0} == vars(before[0]) | {"id": 0}
