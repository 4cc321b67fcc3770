from datetime import timedelta

import pytest

from tests.api.processes import CHARGE, EVIDENCE

FETCH = {"handlers": ["payments.charge"]}


@pytest.fixture
def worker(api_as):
    return api_as("worker")


@pytest.fixture
def job(api, worker):
    """The path of a job that the worker has taken."""
    api.start(CHARGE, "a", amount=5)
    [job] = worker.post("jobs/fetch/", FETCH)["results"]
    assert (job["inputs"], job["instance_id"], job["effect"]) == ({"amount": 5}, "a", "once")
    assert worker.post("jobs/fetch/", FETCH) == {"results": []}
    return f"jobs/{job['id']}/"


def test_a_result_counts_once(api, worker, job):
    assert worker.post(f"{job}heartbeat/", {"lease": "5m"})["outcome"] == "running"
    assert worker.post(f"{job}complete/", {"result": {"receipt": 1}})["outcome"] == "succeeded"
    done = api.get("instances/a/")
    worker.post(f"{job}complete/", {"result": {"receipt": 1}})
    assert api.get("instances/a/") == done
    assert (done["state"], done["variables"]["receipt"]) == ("completed", 1)
    worker.post(f"{job}heartbeat/", status=409)

    [intent] = worker.list("intents/?state=recorded")
    assert intent["inputs"] == {"to": "ada"}
    assert worker.post(f"intents/{intent['id']}/acknowledge/")["state"] == "acknowledged"
    assert worker.list("intents/?state=recorded") == []


def test_a_refusal_is_an_incident_to_retry(api, worker, job):
    assert worker.post(f"{job}refuse/", {"message": "no\0 funds \ud800"})["outcome"] == "failed"
    [incident], [cause] = api.list("incidents/?instance=a"), api.list("incident-causes/")
    assert "funds" in incident["message"]
    assert api.list(f"incidents/?cause={cause['key']}") == [incident]
    assert not api.post(f"incidents/{incident['id']}/retry/")["needs_attention"]
    assert len(worker.post("jobs/fetch/", FETCH)["results"]) == 1


def test_a_business_error_is_caught(api, worker, job):
    worker.post(f"{job}throw/", {"code": "DECLINED"})
    assert api.list("instances/a/outputs/") == ["declined"]


def test_an_error_is_unknown_until_it_is_settled(api, worker, job):
    assert worker.post(f"{job}error/", {"message": "timed out"})["outcome"] == "unknown"
    api.post("instances/a/retry/", {"node": "pay"}, 409)
    assert worker.post("jobs/fetch/", FETCH) == {"results": []}
    assert api.get("instances/a/stages/")["stages"]["pay"]["state"] == "unknown"

    [attempt] = api.list("attempts/?outcome=unknown&instance=a")
    assert (attempt["worker"], attempt) == ("worker", api.get(f"attempts/{attempt['id']}/"))
    api.post(f"attempts/{attempt['id']}/settle/", {"outcome": "failed"}, 400)
    settled = api.post(
        f"attempts/{attempt['id']}/settle/", {"outcome": "failed", "note": "Not in the ledger"}
    )
    assert (settled["outcome"], settled["settled_by"]) == ("failed", "admin")
    api.post("instances/a/retry/", {"node": "pay"})
    assert len(worker.post("jobs/fetch/", FETCH)["results"]) == 1


def test_a_lost_worker_makes_it_unknown_and_its_late_report_settles_it(api, worker, job, engine, monkeypatch):
    later = engine.context.now() + timedelta(hours=1)
    monkeypatch.setattr(engine.context, "clock", lambda: later)
    engine.run_until_idle()
    assert len(api.list("attempts/?unsettled=true")) == 1
    worker.post(f"{job}heartbeat/", status=409)
    worker.post(f"{job}complete/")
    assert api.get("instances/a/")["state"] == "completed"


def test_a_result_that_cannot_be_stored_can_be_sent_again(worker, job):
    worker.post(f"{job}complete/", {"result": {"a": "\0"}}, 400)
    assert worker.post(f"{job}complete/", {"result": {"a": ""}})["outcome"] == "succeeded"


def test_a_job_has_every_digit(api, worker):
    api.start(CHARGE, amount={"$number": "0.12345678901234567890123"})
    assert '"amount": 0.12345678901234567890123}' in worker.send("POST", "jobs/fetch/", FETCH).text


def test_a_paused_handler_gets_no_jobs(api, worker):
    api.start(CHARGE)
    [pause] = api.post("pauses/", {"handler": "payments.charge", "reason": "outage"})["results"]
    assert (pause["actor"], api.list("pauses/")) == ("admin", [pause])
    assert worker.post("jobs/fetch/", FETCH) == {"results": []}
    assert api.post("pauses/lift/", {"handler": "payments.charge", "reason": "over"})["results"] == []
    assert len(worker.post("jobs/fetch/", FETCH)["results"]) == 1
    assert [(act["action"], act["reason"]) for act in api.list("audit/?actor=admin")] == [
        ("unpause", "over"),
        ("pause", "outage"),
        ("publish", ""),
    ]


def test_verify_revoke_rerun_and_waive(api, worker):
    api.start(EVIDENCE, "a")

    def do(handler, report="complete", **result):
        [job] = worker.post("jobs/fetch/", {"handlers": [handler]})["results"]
        worker.post(f"jobs/{job['id']}/{report}/", {"result": result} if result else None)
        return job

    write = do("write", "error")
    assert do("read", ok=False)["verified_attempt"]["id"] == write["id"]
    api.post("instances/a/verify/", {"node": "write", "reason": "it is back"})
    do("read", ok=True)
    assert (
        api.post(f"attempts/{write['id']}/revoke/", {"reason": "wrong record"})["revoked"] == "wrong record"
    )
    api.post("instances/a/rerun/", {"node": "write", "reason": "right record"})
    do("write", ok=True)
    do("read", ok=False)
    api.post("instances/a/waive/", {"node": "read", "reason": "seen by eye"})
    assert api.get("instances/a/stages/")["stages"]["read"]["waived"]
    acts = [event for event in api.list("instances/a/events/") if event["type"].startswith("stage.")]
    assert [event["data"]["reason"] for event in acts] == ["it is back", "right record", "seen by eye"]


def test_a_retry_a_message_and_a_signal_keep_their_reasons(api, worker):
    api.start(CHARGE, "a")
    [job] = worker.post("jobs/fetch/", FETCH)["results"]
    worker.post(f"jobs/{job['id']}/refuse/", {"retry": False})
    api.post(f"incidents/{api.list('incidents/')[0]['id']}/retry/", {"reason": "new card"})
    assert api.list("audit/instances/?actor=admin")[0]["events"][0]["data"] == {"reason": "new card"}
    for status in (201, 200):
        api.post("messages/", {"name": "paid", "key": 7, "id": "once", "reason": "by phone"}, status)
    api.post("signals/", {"name": "opened", "reason": "drill"}, 201)
    assert [(act["subject"], act["reason"], act["details"]) for act in api.list("audit/")[:-1]] == [
        ("opened", "drill", {"reached": 0}),
        ("paid", "by phone", {"key": "7"}),
    ]
