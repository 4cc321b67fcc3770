import json
import threading

import pytest
from django.db import connection

from tests.connectors.conftest import at_once, mailing
from tests.support.server import wait_until
from workflow_engine import ProcessDefinition, WorkflowEngine
from workflow_engine.connectors.email.intents import hand_over
from workflow_engine.site.environment import mail_settings

NOTICE = """
id: notice
nodes:
  - {id: start, kind: start}
  - id: tell
    kind: intent_task
    inputs: {via: email, to: =to, subject: =subject, text: "Héllo\\n.\\nBye", order: 7}
  - {id: wait, kind: user_task}
  - {id: done, kind: end}
edges: [start -> tell -> wait -> done]
"""
USUAL = {"to": "ada@shop.invalid", "subject": "Shipped"}


def sending(inputs):
    task = {"id": "send", "kind": "send_task", "handler": "interlock.email", "inputs": inputs}
    nodes = [{"id": "start", "kind": "start"}, task, {"id": "done", "kind": "end"}]
    return json.dumps({"id": "sending", "nodes": nodes, "edges": ["start -> send -> done"]})


def deliver(world, instance):
    hand_over(world.engine)
    world.work()
    return world.engine.instance(f"email-{instance.intents()[0].id}")


def states(instance):
    return [intent.state for intent in instance.intents()]


def test_a_task_sends_an_e_mail(world, smtp):
    inputs = {"to": "=to", "bcc": "audit@shop.invalid", "subject": "=subject", "text": "=42"}
    subject = "Größe\r\nBcc: eve@other.invalid\u2028\x85x"
    instance = mailing(world).start(
        sending(inputs), to=["a@shop.invalid", " b@shop.invalid"], subject=subject
    )
    [(recipients, message)] = smtp.accepted
    assert recipients == ["a@shop.invalid", "b@shop.invalid", "audit@shop.invalid"]
    assert (message["Subject"], message["Bcc"]) == ("Größe Bcc: eve@other.invalid x", None)
    assert (message["From"], message.get_content().strip()) == ("Flows <flows@shop.invalid>", "42")
    assert instance.stages()["send"].attempts[0].idempotency_key in message["Message-ID"]
    assert instance.state == "completed"


@pytest.mark.parametrize(
    "to",
    [
        "a@shop.invalid\r\nBcc: eve@other.invalid",
        "a@shop.invalid, eve@other.invalid",
        '"a\\\rb"@shop.invalid',
        "=?utf-8?q?eve=40other.invalid=2C?=@shop.invalid",
        None,
        {"a": 1},
        ["a@shop.invalid"] * 51,
    ],
)
def test_a_value_cannot_add_a_recipient_or_a_header(memory, smtp, to):
    instance = mailing(memory).start(sending({"to": "=to", "subject": "s"}), to=to)
    [attempt] = instance.stages()["send"].attempts
    assert (attempt.outcome, smtp.accepted) == ("failed", [])
    assert "'to'" in attempt.error


@pytest.mark.parametrize("name", ["Acme Inc.", "Müller & Söhne", '"Acme, Inc."'])
def test_the_senders_name_is_written_as_people_write_it(memory, smtp, settings, name):
    settings.INTERLOCK_EMAIL_FROM = f"{name} <flows@bücher.invalid>"
    assert mailing(memory).start(sending(USUAL)).state == "completed"
    [sender] = smtp.accepted[0][1]["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name.strip('"'), "flows@xn--bcher-kva.invalid")


def test_a_sender_that_cannot_be_read_is_a_refusal_and_not_a_doubt(memory, smtp, settings):
    settings.INTERLOCK_EMAIL_FROM = "Acme, Inc. <flows@shop.invalid>"
    [attempt] = mailing(memory).start(sending(USUAL)).stages()["send"].attempts
    assert (attempt.outcome, smtp.accepted) == ("failed", [])
    assert "INTERLOCK_EMAIL_FROM must be like" in attempt.error


def test_checks():
    source = sending({"to": "ada", "subjekt": "a"})
    problems = WorkflowEngine.in_memory().check(ProcessDefinition.from_yaml(source))
    expected = ["Did you mean 'subject'", "'subject' has no value", "not an e-mail", "INTERLOCK_EMAIL_FROM"]
    assert all(words in problem.message for words, problem in zip(expected, problems, strict=True))


def test_an_intent_that_is_to_be_mailed_is_checked_too(smtp):
    definition = ProcessDefinition.from_yaml(NOTICE.replace("to: =to", "recipient: =to"))
    problems = [
        found.message for found in WorkflowEngine.in_memory().check(definition) if found.code == "email"
    ]
    assert problems == ["The input 'to' has no value. Give it one."]


def test_an_intent_is_acknowledged_once_the_server_has_accepted_it(database, smtp):
    notice = mailing(database).start(NOTICE, **USUAL)
    notice.complete_task("wait")
    assert (notice.state, states(notice)) == ("completed", ["recorded"])
    smtp.replies["QUIT"] = None
    assert deliver(database, notice).state == "completed"
    assert states(notice) == ["acknowledged"]
    assert not hand_over(database.engine)
    [(recipients, message)] = smtp.accepted
    assert (recipients, message.get_content().splitlines()) == (["ada@shop.invalid"], ["Héllo", ".", "Bye"])


def test_other_intents_are_left_to_their_consumers(database, smtp, settings):
    database.start(NOTICE.replace("via: email", "via: =way"), way="email", **USUAL)
    database.start(NOTICE.replace("via: email", "via: sms"), **USUAL)
    assert not hand_over(database.engine)
    database.start(NOTICE, **USUAL)
    settings.INTERLOCK_EMAIL_FROM = ""
    assert not hand_over(database.engine)


@pytest.mark.parametrize(
    ("moment", "answer", "is_retried"),
    [
        ("greeting", None, True),
        ("RCPT", "450 mailbox busy", True),
        ("message", "451 try later", True),
        ("RCPT", "550 no such user", False),
        ("message", "554 not wanted", False),
    ],
)
def test_what_the_server_turns_down_stays_recorded(database, smtp, moment, answer, is_retried):
    smtp.replies[moment] = answer
    notice = mailing(database).start(NOTICE, **USUAL)
    delivery = deliver(database, notice)
    assert (states(notice), delivery.snapshot().needs_attention) == (["recorded"], not is_retried)
    smtp.replies.clear()
    database.advance("1m")
    assert (states(notice), len(smtp.accepted)) == (
        ["acknowledged" if is_retried else "recorded"],
        is_retried,
    )


def test_a_lost_answer_waits_for_an_operator(database, smtp):
    smtp.replies["message"] = None
    notice = mailing(database).start(NOTICE, **USUAL)
    delivery = deliver(database, notice)
    database.advance("1d")
    [attempt] = delivery.stages()["send"].attempts
    assert (attempt.outcome, states(notice), hand_over(database.engine)) == ("unknown", ["recorded"], False)
    delivery.settle(attempt.id, "succeeded", note="It is in the server's log")
    database.work()
    assert (states(notice), len(smtp.accepted)) == (["acknowledged"], 1)


def test_a_superseded_intent_is_not_sent(database, smtp):
    smtp.replies["RCPT"] = "450 mailbox busy"
    notice = mailing(database).start(NOTICE, **USUAL)
    delivery = deliver(database, notice)
    notice.set_variable("to", "grace@shop.invalid")
    smtp.replies.clear()
    database.advance("1m")
    assert (states(notice), delivery.state, smtp.accepted) == (["superseded"], "completed", [])


def test_one_that_is_superseded_on_its_way_becomes_an_incident(committed, smtp):
    notice = mailing(committed).start(NOTICE, **USUAL)
    smtp.before["message"] = lambda: (notice.set_variable("to", "grace@shop.invalid"), connection.close())
    [incident] = deliver(committed, notice).incidents()
    assert "It has been delivered" in incident.message
    assert "superseded" in incident.message


def test_two_workers_send_each_intent_once(committed, smtp):
    notices = [mailing(committed).start(NOTICE, to=f"n{n}@shop.invalid", subject="s") for n in range(12)]

    def work():
        while hand_over(committed.engine):
            committed.work()

    at_once(work, work)
    committed.work()
    assert sorted(to for [to], _ in smtp.accepted) == sorted(f"n{n}@shop.invalid" for n in range(12))
    assert {state for notice in notices for state in states(notice)} == {"acknowledged"}


def test_a_worker_killed_while_sending_does_not_send_again_and_raises_an_alert(site, smtp):
    site.environment |= {
        "INTERLOCK_SMTP_URL": f"smtp://127.0.0.1:{smtp.port}",
        "INTERLOCK_EMAIL_FROM": "flows@shop.invalid",
        "INTERLOCK_ALERT_TO": "ops@shop.invalid",
        "INTERLOCK_URL": "http://127.0.0.1:8000",
    }
    source = site.home / "notice.yaml"
    timed = NOTICE.replace("kind: start", "kind: start, timer: {duration: 0s}")
    source.write_text(
        timed.replace("=to", "ada@shop.invalid").replace("=subject", "Shipped"), encoding="utf-8"
    )
    assert site.run("deploy", source).returncode == 0
    killed = threading.Event()
    smtp.before["message"] = killed.wait
    first = site.spawn("worker", "--lease", 0.5)
    wait_until(lambda: smtp.accepted)
    first.kill()
    first.wait()
    killed.set()
    site.spawn("worker")
    wait_until(lambda: len(smtp.accepted) > 1)
    assert [to for [to], _ in smtp.accepted] == ["ada@shop.invalid", "ops@shop.invalid"]
    alert = smtp.accepted[1][1]
    assert alert["Subject"] == "Interlock: 1 new unknown outcome"
    assert "http://127.0.0.1:8000/monitor/attention/" in alert.get_content()


def test_the_address_of_the_mail_server(monkeypatch):
    monkeypatch.setenv("INTERLOCK_SMTP_URL", "smtp+starttls://a%40b:p%2Fq@mail.invalid")
    monkeypatch.setattr("django.VERSION", (6, 0, 3))
    assert mail_settings() == {
        "EMAIL_HOST": "mail.invalid",
        "EMAIL_PORT": 587,
        "EMAIL_HOST_USER": "a@b",
        "EMAIL_HOST_PASSWORD": "p/q",
        "EMAIL_USE_SSL": False,
        "EMAIL_USE_TLS": True,
    }
    monkeypatch.setattr("django.VERSION", (6, 1, 0))
    [(name, mailers)] = mail_settings().items()
    assert name == "MAILERS"
    assert list(mailers["default"]["OPTIONS"].values()) == ["mail.invalid", 587, "a@b", "p/q", False, True]
