"""The monitor's first page, which shows whether anything is wrong, and where."""

from typing import Any

from django.http import QueryDict

from monitor import statistics
from monitor.live.regions import live_page
from monitor.processes.views import summaries
from monitor.statistics import Metric, periods
from monitor.throughput import charts
from monitor.workers.health import Health
from workflow_engine.queries import batches, instances
from workflow_engine.runtime.snapshots import Wait

LISTED = 8
CAUSES_LISTED = 5


@live_page("dashboard", "Overview", "What is running, what is stuck, and whether work gets done.", pause=1)
def page(user: Any, query: QueryDict) -> dict[str, Any]:
    health = Health(user)
    counts, waits = health.counts, health.counts.by(Metric.WAITING)
    processes = summaries(user, health)
    titles = {process["id"]: process["title"] for process in processes}
    causes = statistics.common_causes(user, CAUSES_LISTED)
    return {
        "health": health,
        "states": counts.states(),
        "attention": counts.total(Metric.ATTENTION),
        "doubts": counts.total(Metric.DOUBT),
        "causes": [(cause, example, titles.get(cause.definition_id)) for cause, example in causes],
        "blocked": waits[Wait.BLOCKED],
        "open_tasks": waits[Wait.PERSON],
        "charts": charts(user, periods.ALL, query, health.now),
        "processes": sorted(processes, key=lambda it: (-it["attention"], -it["states"]["running"]))[:LISTED],
        "recent": [(row, titles.get(row.definition_id)) for row in instances.newest(user, LISTED)],
        "batches": batches.count_running(user),
    }
