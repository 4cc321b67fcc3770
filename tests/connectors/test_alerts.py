import pytest
from django.core import checks

from tests.connectors.conftest import at_once, mailing
from workflow_engine import signals
from workflow_engine.connectors.alerts import Alerts

BROKEN = """
id: broken
nodes:
  - {id: start, kind: start}
  - {id: divide, kind: script_task, expression: 1 / 0, into: x, for_each: {count: count}}
  - {id: done, kind: end}
edges: [start -> divide -> done]
"""
DOUBTFUL = """
id: doubtful
nodes: [{id: start, kind: start}, {id: pay, kind: service_task, handler: pay}, {id: done, kind: end}]
edges: [start -> pay -> done]
"""


@pytest.fixture
def alerts():
    heard = []

    def receiver(alert, **facts):
        heard.append(alert)

    signals.attention_needed.connect(receiver)
    yield heard
    signals.attention_needed.disconnect(receiver)


@pytest.fixture
def look(database, smtp, settings):
    """Lets time pass, and then a worker that has just started looks at the queue."""
    settings.INTERLOCK_ALERT_TO = ["ops@shop.invalid"]

    def later(duration):
        mailing(database).advance(duration)
        Alerts(database.engine)()
        database.work()

    return later


def test_a_flood_gives_one_alert_at_once_and_one_for_the_rest(database, smtp, look, alerts):
    database.handle("pay", lambda task: 1 / 0)
    database.start(DOUBTFUL, "first")
    look("1s")
    database.start(BROKEN, count=5000)
    look("4m")
    assert len(alerts) == 1
    look("1m")
    look("1h")
    assert [(alert.unknown, alert.incidents, len(alert.examples)) for alert in alerts] == [
        (1, 0, 1),
        (0, 5000, 10),
    ]
    first, rest = (message for _, message in smtp.accepted)
    assert "Unknown outcome in first (doubtful, pay)" in first.get_content()
    assert "ZeroDivisionError" in first.get_content()
    assert rest["Subject"] == "Interlock: 5,000 new incidents"
    assert "And 4,990 more." in rest.get_content()


def test_only_what_is_new_and_still_open_is_told(database, look, alerts):
    database.start(BROKEN, count=1).terminate("dealt with")
    look("1h")
    assert alerts == []
    staying = database.start(BROKEN, count=2)
    look("1h")
    database.engine.retry_incident(staying.incidents()[0].id)
    look("1h")
    assert [alert.incidents for alert in alerts] == [2, 1]


def test_an_alert_outlasts_an_outage_and_sets_off_no_other(database, smtp, look, alerts):
    smtp.replies["greeting"] = None
    database.start(BROKEN, count=1)
    look("1s")
    smtp.replies = {"message": None}
    look("1h")
    look("1h")
    assert (len(alerts), len(smtp.accepted)) == (1, 1)


def test_several_workers_give_one_alert(committed, alerts):
    committed.start(BROKEN, count=30)
    at_once(*(Alerts(committed.engine) for _ in range(3)))
    assert [alert.incidents for alert in alerts] == [30]


def test_unwanted_alerts_cost_no_query(database, django_assert_num_queries):
    with django_assert_num_queries(0):
        Alerts(database.engine)()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("INTERLOCK_ALERT_TO", "ops@shop.invalid"),
        ("INTERLOCK_ALERT_INTERVAL", "often"),
        ("INTERLOCK_HTTP_HOSTS", "*"),
        ("INTERLOCK_HTTP_TIMEOUT", "long"),
        ("INTERLOCK_HTTP_MAX_RESPONSE", "1MB"),
    ],
)
def test_a_system_check_names_a_wrong_option(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    [message] = [found for found in checks.run_checks(tags=["interlock"]) if found.id == "interlock.E007"]
    assert name in message.msg
