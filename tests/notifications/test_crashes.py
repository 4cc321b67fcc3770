"""Each mail arrives once, whenever a worker dies and however many there are."""

import subprocess
import sys
from itertools import count

import pytest
from django.db import connection

from tests.connectors.conftest import at_once
from tests.notifications.conftest import ORDER, order, subjects
from tests.support.server import ROOT, wait_until
from workflow_engine import WorkflowEngine
from workflow_engine.notifications import work
from workflow_engine.store import models

SETUP = f"""
import django
django.setup()
from django.contrib.auth.models import User
from workflow_engine import WorkflowEngine
from workflow_engine.access import comments
from workflow_engine.store.schema import migrate
from workflow_engine.users.roles import grant, set_groups
migrate()
grant(fay := User.objects.create(username="fay", email="fay@shop.invalid"), "participant")
set_groups(fay, ["finance"])
grant(olga := User.objects.create(username="olga"), "operator")
engine = WorkflowEngine.durable()
engine.publish({ORDER!r})
engine.start("order", "one", {{"supplier": "Acme"}}, "olga")
comments.post(olga, "one", "Yours, @fay")
"""


class Died(BaseException):
    pass


def test_a_death_at_any_write_of_the_hand_over_loses_and_repeats_nothing(
    durable_engine, people, mailed, fake_clock
):
    def die_at_a_write(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")) and next(writes) == fatal:
            raise Died
        return execute(sql, *rest)

    order(durable_engine)
    durable_engine.run_until_idle()
    mailed.take()
    order(durable_engine)
    fake_clock.advance("3d")
    for fatal in count():
        writes = count()
        try:
            with connection.execute_wrapper(die_at_a_write):
                work.step(durable_engine)
            break
        except Died:
            assert models.Notification.objects.count() == 1, fatal
    assert fatal > 8
    durable_engine.run_until_idle()
    assert subjects(mailed.take()) == [(name, "For you: 2 overdue tasks") for name in ("fay", "finn")]


def test_workers_at_once_send_each_mail_once(transactional_db, people, mailed):
    engine = WorkflowEngine.durable()
    for _ in range(3):
        order(engine)
    at_once(*[engine.run_until_idle] * 3)
    engine.run_until_idle()
    assert subjects(mailed.take()) == [(name, "For you: 3 tasks") for name in ("fay", "finn")]


@pytest.mark.django_db
def test_a_worker_that_is_killed_before_and_after_the_server_has_the_mail(empty_site, mail_server, request):
    def python(script):
        environment = site.environment | {"DJANGO_SETTINGS_MODULE": "workflow_engine.site.settings"}
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, env=environment, cwd=ROOT, text=True, timeout=120)

    site = empty_site
    site.environment |= mail_server.environment | {"INTERLOCK_URL": "https://flows.invalid"}
    python(SETUP)
    if connection.vendor == "postgresql":
        site.environment["DATABASE_URL"] = request.getfixturevalue("postgres_url")
        assert site.run("load", site.home / "interlock.sqlite3").returncode == 0

    for moment, accepted in (("greeting", 0), ("message", 1)):
        worker = site.spawn("worker", "--lease", 1)
        mail_server.before = {moment: lambda worker=worker: (worker.kill(), worker.wait())}
        wait_until(worker.poll)
        assert len(mail_server.messages) == accepted
    mail_server.before = {}
    outcomes = python(
        "import django, time; django.setup()\n"
        "from workflow_engine import WorkflowEngine\n"
        "from workflow_engine.store.models import Attempt\n"
        "attempts = Attempt.objects.filter(node_id='notify').order_by('id')\n"
        "attempts = attempts.values_list('outcome', flat=True)\n"
        "while 'running' in attempts.all(): WorkflowEngine.durable().run_until_idle(); time.sleep(0.1)\n"
        "print(*attempts.all())"
    )
    assert outcomes.split() == ["failed", "unknown"]
    assert subjects(mail_server.messages) == [("fay", "For you: 1 task, 1 mention")]
