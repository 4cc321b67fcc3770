"""The record of keys that the pages and REST share."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.http import HttpResponse
from django.utils import timezone

from workflow_engine import WorkflowEngine
from workflow_engine.access import idempotency
from workflow_engine.access.idempotency import KeyReused, act_once, fingerprint
from workflow_engine.access.models import IdempotencyKey


def acts():
    return Group.objects.filter(name__startswith="act ").count()


def act():
    response = HttpResponse(Group.objects.create(name=f"act {acts() + 1}").name, status=201)
    response["Location"] = "/there/"
    response.set_cookie("secret", "shown once")
    return response


def test_a_repeat_gets_the_first_answer_without_its_cookies(user_with):
    first, second = (act_once(user_with("admin"), "k", "same", act) for _ in range(2))
    assert acts() == 1
    assert (second.status_code, second.content, second["Location"]) == (201, b"act 1", "/there/")
    assert ("Idempotent-Replayed" in first, second["Idempotent-Replayed"]) == (False, "true")
    assert not second.cookies and "shown once" not in str(IdempotencyKey.objects.values().get())


def test_a_key_belongs_to_one_user_and_one_request(user_with):
    act_once(user_with("admin"), "k\0\ud800", fingerprint("ab", "c"), act)
    assert act_once(user_with("operator"), "k\0\ud800", fingerprint("ab", "c"), act).content == b"act 2"
    with pytest.raises(KeyReused):
        act_once(user_with("admin"), "k\0\ud800", fingerprint("a", "bc"), act)
    assert acts() == 2


def test_a_refusal_or_a_crash_leaves_the_key_unused(user_with):
    def crash():
        act()
        raise RuntimeError

    user = user_with("admin")
    assert act_once(user, "k", "wrong", lambda: HttpResponse(status=409)).status_code == 409
    with pytest.raises(RuntimeError):
        act_once(user, "k", "right", crash)
    assert acts() == 0
    assert act_once(user, "k", "right", act).content == b"act 1"


def test_keys_expire_and_are_removed(user_with, monkeypatch):
    act_once(user_with("admin"), "k", "same", act)
    act_once(user_with("operator"), "other", "same", act)
    later = timezone.now() + idempotency.LIFETIME * 1.01
    monkeypatch.setattr(WorkflowEngine.durable().context, "clock", lambda: later)
    assert act_once(user_with("admin"), "k", "same", act).content == b"act 3"
    assert IdempotencyKey.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_requests_at_once_act_once(user_with):
    user, together = user_with("admin"), threading.Barrier(4)

    def send(_):
        together.wait()
        try:
            return act_once(user, "k", "same", act).content
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(send, range(4))) == [b"act 1"] * 4
    assert acts() == 1
