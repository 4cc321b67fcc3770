"""Reviews and publications that happen at the same moment."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from designer.models import new_token
from tests.designer.test_publishing import FEE
from tests.designer.test_reviews import Person
from workflow_engine import WorkflowEngine

pytestmark = [
    pytest.mark.skipif(connection.vendor != "postgresql", reason="It is run with the tests on PostgreSQL"),
    pytest.mark.django_db(transaction=True),
]


def at_once(*posts):
    """Each post is a person, a URL and a body. Returns the statuses."""
    together = Barrier(len(posts))

    def send(post):
        person, url, body = post
        together.wait()
        try:
            return person.client.post(url, body, "application/json").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(posts)) as pool:
        return list(pool.map(send, posts))


def test_nothing_that_was_not_approved_goes_live(desk_of):
    ann, bo, admin = (Person(desk_of("admin", name=name)) for name in ("ann", "bo", "admin"))
    admin.require()
    engine, draft = WorkflowEngine.durable(), ann.upload(FEE)
    url = draft.get_absolute_url()

    def save():
        tab = ann.tab(draft)
        texts = {"base": {"xml": tab.xml}, "content": {"xml": tab.xml.replace("111", "1110")}}
        return ann, f"{url}edit/", {"tab": new_token(), "number": 1, "revision": tab.revision, **texts}

    def publish(person):
        return person, f"{url}publish/", {"revision": person.tab(draft).revision}

    for _ in range(3):
        ask = (f"{url}review/step/", {"action": "request"})
        assert sorted(at_once((ann, *ask), (admin, *ask))) == [200, 409]
        approval = {"action": "approve", "basis": bo.sees(draft)["basis"]}
        assert at_once((bo, f"{url}review/step/", approval), save()) in ([200, 200], [409, 200])
        ann.publish(draft, 409)

        bo.approve(draft)
        before = len(engine.deployments("fee"))
        assert sorted(at_once(publish(ann), publish(admin))) == [200, 409]
        version = engine.deployment("fee")
        assert (version.number, version.approved_by, version.source) == (before + 1, ("bo",), draft.xml)

        ann.edit(draft, "111", "1110")
        ann.step(draft, "request")
        bo.approve(draft)
        approved = draft.xml
        at_once(publish(admin), save())
        assert engine.deployment("fee").source in (version.source, approved)
        if ann.sees(draft)["requested"]:
            ann.step(draft, "cancel")
