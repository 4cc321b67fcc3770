"""Who is mailed what, and when, through a real SMTP server."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from django.core.checks import run_checks
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from monitor import statistics
from monitor.models import Period
from tests.notifications.conftest import ORDER, order, subjects
from tests.support.mail import text_of
from workflow_engine import ProcessDefinition, WorkflowEngine
from workflow_engine.access import comments, tasks
from workflow_engine.notifications import preferences, work
from workflow_engine.notifications.preferences import Preference
from workflow_engine.reports import upkeep
from workflow_engine.runtime import restores
from workflow_engine.runtime.maintenance import retention
from workflow_engine.store import models

NEW = "New task: Approve order"
DELIVERIES = models.Instance.objects.filter(definition_id="interlock-email")


@pytest.fixture
def engine(durable_engine, people):
    return durable_engine


@pytest.fixture
def sent(engine, mailed):
    def run():
        engine.run_until_idle()
        return mailed.take()

    return run


def task_of(instance):
    return instance.tasks()[0].id


def test_a_request_from_its_first_task_to_its_end(engine, people, sent, fake_clock):
    task = task_of(instance := order(engine))
    messages = sent()
    assert subjects(messages) == [("fay", NEW), ("finn", NEW)]
    lines = text_of(messages[0]).splitlines()
    assert (lines[1], lines[2][:4], lines[3]) == (
        "Order for Acme",
        "Due ",
        f"https://flows.invalid/tasks/{task}/",
    )
    assert lines[-1] == "https://flows.invalid/tasks/notifications/"
    assert "hunter2" not in text_of(messages[0])

    tasks.claim(people["fay"], task)
    assert sent() == []
    tasks.release(people["fay"], task)
    assert subjects(sent()) == [("finn", NEW)]
    tasks.reassign(people["olga"], task, "sam")
    assert subjects(sent()) == [("sam", NEW)]

    fake_clock.advance("47h")
    assert sent() == []
    fake_clock.advance("2h")
    assert subjects(sent()) == [("sam", "Overdue: Approve order")]
    fake_clock.advance("3d")
    assert sent() == []

    tasks.complete(people["sam"], task, {})
    [message] = sent()
    assert subjects([message]) == [("rita", "Order for Acme: Approved")]
    assert f"/tasks/requests/{models.Instance.objects.get(id=instance.id).uid}/" in text_of(message)
    assert not DELIVERIES.exists() and not models.Notification.objects.exists()


def test_a_removed_delivery_leaves_no_name_in_the_reports(engine, sent):
    order(engine)
    work.step(engine, timedelta(0))
    assert upkeep.catch_up() and models.ReportMember.objects.filter(key="fay").exists()
    assert len(sent()) == 2 and not DELIVERIES.exists()
    assert not models.ReportMember.objects.filter(key="fay").exists()


def test_a_task_that_was_claimed_before_its_mail_is_news_to_nobody(engine, people, sent):
    tasks.claim(people["fay"], task_of(order(engine)))
    assert sent() == []


def test_reminders_and_escalations(engine, sent, fake_clock):
    order(engine, ORDER.replace("due: 2d", "due: 2d, remind: [1d], escalate: {after: 1d, users: [sam]}"))
    sent()
    for expected, names in (("Reminder", "fay finn"), ("Overdue", "fay finn"), ("Escalated", "fay finn sam")):
        fake_clock.advance("1d")
        assert subjects(sent()) == [(name, f"{expected}: Approve order") for name in names.split()]


def test_the_deadlines_of_a_called_task_are_mailed_until_the_request_is_withdrawn(engine, sent, fake_clock):
    deadlines = "due: {working_days: 2, calendar: DE}, remind: [1h, 0s], escalate: {after: 1d, assignee: sam}"
    engine.deploy(
        ProcessDefinition.from_yaml(ORDER.replace("id: order", "id: called").replace("due: 2d", deadlines))
    )
    caller = ORDER.partition("nodes:")[0] + "nodes: [{id: call, kind: call_activity, process: called}]"
    order(engine, caller)
    order(engine, caller).withdraw(actor="rita")
    assert subjects(sent()) == [("fay", NEW), ("finn", NEW), ("rita", "Order for Acme: Withdrawn")]
    for wait, expected, names in (
        ("63h", "Reminder", "fay finn"),
        ("1h", "Overdue", "fay finn"),
        ("1d", "Escalated", "sam"),
        ("9d", "", ""),
    ):
        fake_clock.advance(wait)
        assert subjects(sent()) == [(name, f"{expected}: Approve order") for name in names.split()]


def test_a_substitute_is_told_when_the_absence_begins_and_of_each_new_task(engine, people, sent, fake_clock):
    period = {"starts_at": engine.now() + timedelta(days=1), "ends_at": engine.now() + timedelta(days=9)}
    for absent, substitute in (("fay", "sam"), ("finn", "rita")):
        models.Absence.objects.create(account=people[absent].pk, substitute=people[substitute].pk, **period)
    assert sent() == []
    fake_clock.advance("1d")
    assert subjects(sent()) == [("rita", "You stand in for finn"), ("sam", "You stand in for fay")]
    order(engine)
    assert subjects(sent()) == [("fay", NEW), ("finn", NEW), ("sam", NEW)]


def test_a_task_that_nobody_could_do_is_mailed_once_someone_can(engine, people, sent):
    order(engine, ORDER.replace("[finance]", "[audit]"))
    assert sent() == []
    people["sam"].groups.create(name="audit")
    assert subjects(sent()) == [("sam", NEW)]


def test_a_digest_comes_at_the_persons_hour_without_what_is_done(engine, people, sent, fake_clock):
    preferences.choose(people["finn"], Preference("off"))
    preferences.choose(people["fay"], digest := Preference("digest", 7, "Asia/Kolkata"))
    done, first, _ = (order(engine, supplier=name) for name in ("Done", "Acme", "Bolt"))
    comments.post(people["rita"], first.id, "Urgent, @fay")
    assert sent() == []
    done.terminate("No longer needed")
    assert subjects(sent()) == [("rita", "Order for Done: Stopped")]
    fake_clock.advance(digest.next_mail(engine.now()) - engine.now() - timedelta(seconds=1))
    assert sent() == []
    fake_clock.advance("1s")
    assert (engine.now().hour, engine.now().minute) == (1, 30)
    [message] = sent()
    assert subjects([message]) == [("fay", "Your daily digest: 2 tasks, 1 mention")]
    assert "Done" not in text_of(message) and " IST\n" in text_of(message)
    fake_clock.advance("1d")
    assert sent() == []


@pytest.mark.parametrize(
    ("now", "expected"),
    [("03-30T12:00", "03-31T01:00"), ("10-26T12:00", "10-27T00:00"), ("10-27T00:00", "10-28T01:00")],
)
def test_a_digest_comes_once_on_a_day_when_the_clocks_change(now, expected):
    now, expected = (datetime.fromisoformat(f"2030-{it}").replace(tzinfo=UTC) for it in (now, expected))
    assert Preference("digest", 2, "Europe/Berlin").next_mail(now) == expected


@pytest.mark.parametrize("change", ["deactivated", "left the group", "lost the role", "off", "done"])
def test_the_right_to_a_mail_is_checked_at_each_attempt(engine, people, sent, mailed, fake_clock, change):
    fay, mailed.refusals["fay@shop.invalid"] = people["fay"], "451 Try again later"
    instance = order(engine)
    comments.post(people["rita"], instance.id, "The secret, @fay")
    assert subjects(sent()) == [("finn", NEW)]
    mailed.refusals.clear()
    if change == "deactivated":
        fay.is_active = False
        fay.save()
    elif change == "off":
        preferences.choose(fay, Preference("off"))
    elif change == "done":
        tasks.complete(people["finn"], task_of(instance), {})
    else:
        fay.groups.remove(fay.groups.get(name="finance" if change == "left the group" else "participant"))
    fake_clock.advance("5m")
    assert "fay" not in dict(subjects(sent()))
    assert not DELIVERIES.exists()


def test_a_bad_address_holds_up_nobody_and_its_delivery_shows_no_title(
    engine, people, sent, mailed, client_as
):
    mailed.refusals["fay@shop.invalid"] = "550 <FAY@shop.invalid> is unknown"
    sam = people["sam"]
    sam.email = "sam at home"
    sam.save()
    order(engine, ORDER.replace("[finance]", "[finance, staff]"))
    assert subjects(sent()) == [("finn", NEW)]
    stuck = [engine.instance(row.id) for row in DELIVERIES.filter(attention=True)]
    shown = json.dumps([instance.export()["instances"] for instance in stuck])
    assert "550 <fay> is unknown" in shown and "sam has no valid e-mail address" in shown
    assert not [word for word in ("shop.invalid", "at home", "Acme", "Approve") if word in shown]
    mailed.refusals.clear()
    for instance in stuck:
        instance.retry("notify")
    assert subjects(sent()) == [("fay", NEW)]


def test_many_items_make_one_mail(engine, sent):
    order(engine, ORDER.replace("due: 2d", "for_each: {items: items}"), items=list(range(60)))
    messages = sent()
    assert subjects(messages) == [("fay", "For you: 60 tasks"), ("finn", "For you: 60 tasks")]
    assert text_of(messages[0]).count(NEW) == 20
    assert "And 40 more tasks\nhttps://flows.invalid/tasks/\n" in text_of(messages[0])


def test_a_worker_waits_for_a_lull_and_deliveries_are_not_counted(engine, sent, fake_clock):
    for _ in range(3):
        order(engine)
        fake_clock.advance("1s")
        work.step(engine, work.LULL)
    assert not DELIVERIES.exists()
    fake_clock.advance("1s")
    work.step(engine, work.LULL)
    assert DELIVERIES.count() == 2 and statistics.catch_up()
    assert not Period.objects.filter(definition_id="interlock-email").exists()
    assert subjects(sent()) == [("fay", "For you: 3 tasks"), ("finn", "For you: 3 tasks")]


def test_a_mention_is_mailed_only_to_a_reader_with_a_link_that_they_can_open(engine, people, sent, client):
    instance = order(engine)
    sent()
    posted = comments.post(people["finn"], instance.id, "@fay @Rita @vic @sam @finn\nhttps://other.invalid/")
    assert (posted.mentioned, posted.not_told) == (["fay", "rita", "vic", "finn"], ["sam"])
    messages = sent()
    assert subjects(messages) == [
        (it, "finn mentioned you in “Order for Acme”") for it in ("fay", "rita", "vic")
    ]
    for message in messages:
        _, _, quote, link, *_ = text_of(message).splitlines()
        assert quote == "> https://other.invalid/"
        client.force_login(people[message["To"].partition("@")[0]])
        assert 'id="comments"' in client.get(link.removeprefix("https://flows.invalid")).text


def test_without_the_sites_address_a_mail_has_the_path_and_a_check_warns(engine, sent, settings):
    settings.INTERLOCK_URL = ""
    task = task_of(order(engine))
    assert f"In Interlock, open /tasks/{task}/" in text_of(sent()[0])
    assert any("INTERLOCK_URL is not set" in found.msg for found in run_checks(tags=["interlock"]))


def test_what_is_rolled_back_or_imported_is_not_mailed(engine, sent):
    with transaction.atomic():
        export = order(engine).export()
        transaction.set_rollback(True)
    assert sent() == []
    engine.restore(export)
    assert sent() == []


def test_switching_mail_on_mails_no_backlog_and_off_costs_no_query(engine, sent, settings, fake_clock):
    sender = settings.INTERLOCK_EMAIL_FROM
    for _ in range(2):
        settings.INTERLOCK_EMAIL_FROM = ""
        work.BackgroundWork(engine)()
        with CaptureQueriesContext(connection) as queries:
            order(engine)
            order(engine).terminate("No")
            fake_clock.advance("3d")
            assert sent() == []
        assert not [it for it in queries if "notification" in it["sql"] or "overduescan" in it["sql"]]
        order(engine)
        settings.INTERLOCK_EMAIL_FROM = sender
        assert sent() == []
        fake_clock.advance("2d")
        assert subjects(sent()) == [(name, "Overdue: Approve order") for name in ("fay", "finn")]


def test_a_process_without_people_adds_nothing_and_neither_does_an_engine_in_memory(engine, mailed):
    order(engine, "id: p\nnodes: [{id: s, kind: start}, {id: e, kind: end}]\nedges: [s -> e]")
    order(WorkflowEngine.in_memory())
    assert not models.Notification.objects.exists()


def test_a_purge_waits_for_the_mail_about_an_instance(engine, people, sent, fake_clock):
    preferences.choose(people["rita"], Preference("digest"))
    order(engine).withdraw(actor="rita")
    assert sent() == []
    fake_clock.advance("1d")
    assert sum(retention.remove(engine.now(), None)) == 0
    assert text_of(sent()[0]).startswith("Order for Acme: Withdrawn")
    assert sum(retention.remove(engine.now(), None)) == 1


def test_after_a_restore_what_may_have_been_sent_waits_for_a_release(engine, sent, fake_clock):
    order(engine)
    work.step(engine)
    order(engine, supplier="Bolt")
    restores.restored(engine, None, "From last night's backup")
    fake_clock.advance("1s")
    order(engine, supplier="Crate")
    assert [text_of(message).splitlines()[1] for message in sent()] == ["Order for Crate"] * 2
    assert DELIVERIES.filter(attention=True, fenced=True).count() == 4
    for row in DELIVERIES.all():
        engine.instance(row.id).release("The mail server's log has none of them")
    assert sorted(text_of(message).splitlines()[1][10:] for message in sent()) == ["Acme"] * 2 + ["Bolt"] * 2


def test_each_person_chooses_on_the_page_or_over_rest(client_as):
    client, url = client_as("viewer"), "/api/v1/notifications/"
    assert client.get(url).json() == {"mode": "at_once", "hour": 8, "zone": None}
    chosen = {"mode": "digest", "hour": 17, "zone": "Europe/Berlin"}
    assert "sends no mail yet" in client.get("/tasks/notifications/").text
    assert client.post("/tasks/notifications/", chosen).status_code == 302
    assert client.patch(url, {"hour": 0}, "application/json").json() == chosen | {"hour": 0}
    for wrong in ({"mode": "weekly"}, {"hour": 24}, {"zone": "../Mars"}):
        assert client.patch(url, wrong, "application/json").status_code == 400
        assert client.post("/tasks/notifications/", chosen | wrong).status_code == 200
    assert client.get(url).json() == chosen | {"hour": 0}
    assert client_as("participant").get(url).json()["mode"] == "at_once"


def test_a_project_whose_tests_load_the_apps_again_records_each_thing_once(
    durable_engine, people, mailed, settings
):
    settings.INSTALLED_APPS = list(settings.INSTALLED_APPS)
    order(durable_engine)
    assert models.Notification.objects.count() == 1
