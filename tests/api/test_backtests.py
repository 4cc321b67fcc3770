import pytest

from tests.support.claims import CLAIM, MEANER, STRICTER, make_history
from workflow_engine.queries import backtests, visibility
from workflow_engine.runtime.backtests.running import BacktestRun
from workflow_engine.store import models

NOTHING = {"replayed": 0, "same": 0, "changed": [], "skipped": []}


@pytest.fixture(autouse=True)
def _history(engine):
    make_history(engine)


@pytest.fixture
def short_steps(monkeypatch):
    monkeypatch.setattr(backtests, "STEP_SECONDS", 0)


def all_steps(api, **body):
    steps = [api.post("backtests/steps/", body)]
    while cursor := steps[-1]["cursor"]:
        steps.append(api.post("backtests/steps/", body | {"cursor": cursor}))
    return steps


def test_it_answers_as_python_does_and_stores_nothing(api, engine):
    stamps = list(models.Instance.objects.values())
    found = api.post("backtests/", {"source": STRICTER})
    assert list(found) == list(NOTHING) and (found["replayed"], found["same"], found["skipped"]) == (5, 1, [])
    assert [list(it) for it in found["changed"]] == [["instance", "node", "was", "now"]] * 4
    assert [it["instance"] for it in found["changed"]] == ["claim-700", "claim-600", "claim-200", "claim-50"]
    assert found == engine.backtest(STRICTER).to_dict()
    assert [it["instance"] for it in api.post("backtests/", {"source": MEANER})["changed"]] == ["claim-50"]
    assert api.post("backtests/", {"source": CLAIM, "limit": 2, "since": "1d"})["same"] == 2
    assert api.post("backtests/", {"source": CLAIM, "since": "2999-01-01"}) == NOTHING
    assert list(models.Instance.objects.values()) == stamps and len(engine.deployments("claim")) == 1


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"limit": 10_001}, "less than or equal to 10000"),
        ({"since": "lately"}, "lately"),
        ({"source": CLAIM.replace("-> end", "-> nowhere")}, "nowhere"),
    ],
)
def test_a_wrong_request_is_told_why(api, wrong, words):
    assert words in api.post("backtests/", {"source": CLAIM} | wrong, 400)["detail"]


def test_one_that_runs_out_of_time_is_refused_and_not_cut_short(api, monkeypatch):
    monkeypatch.setattr(backtests, "MAX_SECONDS", 0)
    assert "in steps" in api.post("backtests/", {"source": STRICTER}, 409)["detail"]


def test_the_steps_add_up_to_the_whole(api, short_steps):
    steps, whole = all_steps(api, source=STRICTER, limit=4), api.post("backtests/", {"source": STRICTER})
    assert [(it["done"], it["total"]) for it in steps[:4]] == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert [entry for it in steps for entry in it["result"]["changed"]] == whole["changed"][:3]
    assert sum(it["result"]["same"] for it in steps) == 1


def test_a_cursor_is_for_one_backtest_of_one_user(api, api_as, short_steps):
    body = {"source": STRICTER, "cursor": api.post("backtests/steps/", {"source": STRICTER})["cursor"]}
    for other in ({"source": CLAIM}, {"limit": 2}, {"since": "1d"}, {"cursor": "é"}, {"cursor": ""}):
        assert "not of this backtest" in api.post("backtests/steps/", body | other, 400)["detail"]
    api_as("analyst").post("backtests/steps/", body, 400)


def test_a_user_gets_nothing_of_a_process_that_is_hidden_even_between_steps(api, monkeypatch, short_steps):
    cursor = api.post("backtests/steps/", {"source": MEANER})["cursor"]
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset({"other"}))
    assert api.post("backtests/steps/", {"source": MEANER, "cursor": cursor})["result"] == NOTHING
    for source in (MEANER, STRICTER):
        assert api.post("backtests/", {"source": source}) == NOTHING
        assert all_steps(api, source=source) == [{"result": NOTHING, "done": 0, "total": 0, "cursor": None}]


def test_only_so_many_run_at_once(api, api_as, monkeypatch):
    waiting, statuses = [api, api, api_as("analyst"), api_as("analyst", name="third")], []
    outcomes = BacktestRun.outcomes

    def with_others_asking(run, seconds):
        while waiting:
            statuses.append(waiting.pop(0).send("POST", "backtests/", {"source": CLAIM}).status_code)
        return outcomes(run, seconds)

    monkeypatch.setattr(BacktestRun, "outcomes", with_others_asking)
    api.post("backtests/", {"source": CLAIM})
    assert statuses == [503, 503, 200, 200]  # the user's own third, and the server's fourth
    api.post("backtests/", {"source": CLAIM})
