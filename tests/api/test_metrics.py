from datetime import timedelta

import pytest
from django.db import connection
from prometheus_client.parser import text_string_to_metric_families

from tests.api.processes import CHARGE, REVIEW
from workflow_engine.api import metrics


@pytest.fixture
def scrape(api_as, monkeypatch):
    monkeypatch.setattr(metrics, "collector", metrics.Collector())
    viewer = api_as("viewer")

    def samples():
        families = text_string_to_metric_families(viewer.send("GET", "metrics/").text)
        return {
            " ".join([sample.name.removeprefix("interlock_"), *sample.labels.values()]): sample.value
            for family in families
            for sample in family.samples
        }

    return samples


def test_metrics_follow_the_work(api, engine, scrape, monkeypatch):
    now = engine.context.now()
    monkeypatch.setattr(engine.context, "clock", lambda: now)
    assert set(scrape().values()) == {0}
    api.start(REVIEW, "held")
    api.post("instances/held/suspend/")
    for _ in range(4):
        api.start(CHARGE)
    jobs = api.post("jobs/fetch/", {"handlers": ["payments.charge"], "limit": 3})["results"]
    now += timedelta(seconds=2)
    for job, report in zip(jobs, ["complete", "refuse", "error"], strict=True):
        api.post(f"jobs/{job['id']}/{report}/")

    expected = {
        "instances running": 3,
        "instances suspended": 1,
        "instances_needing_attention": 2,
        "jobs_due payments.charge": 1,
        "oldest_job_seconds payments.charge": 2,
        "incidents": 1,
        "unknown_attempts": 1,
        "user_tasks": 1,
        "intents": 1,
        "workers": 0,
        "instance_events_total started charge": 4,
        "instance_events_total completed charge": 1,
        "attempts_total payments.charge succeeded": 1,
        "attempts_total payments.charge failed": 1,
        "attempts_total payments.charge unknown": 1,
        "attempt_seconds_sum payments.charge": 6,
    }
    for found in (scrape(), scrape()):
        assert {name: found.get(name) for name in expected} == expected


@pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite can count its steps")
@pytest.mark.parametrize(
    "path",
    ["metrics/", "attempts/?outcome=unknown", "intents/?state=recorded", "instances/?limit=2", "tasks/"],
)
def test_ended_instances_cost_nothing(api, scrape, path):
    def steps_after_ending(number):
        api.post("bulk/instances/", {"instances": [{"definition": "charge"}] * number})
        for job in api.post("jobs/fetch/", {"handlers": ["payments.charge"], "limit": number})["results"]:
            api.post(f"jobs/{job['id']}/complete/")
        for intent in api.list("intents/?state=recorded"):
            api.post(f"intents/{intent['id']}/acknowledge/")
        scrape()
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        api.send("GET", path)
        connection.connection.set_progress_handler(None, 1)
        return len(steps)

    api.publish(CHARGE)
    assert steps_after_ending(4) >= steps_after_ending(10)


def test_a_worker_may_not_scrape(api_as):
    api_as("worker").get("metrics/", 403)
