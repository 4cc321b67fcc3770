"""The first page: is anything wrong, and where?"""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from monitor import statistics
from monitor.dashboard.charts import charts
from monitor.live import region
from monitor.processes import views
from monitor.statistics import Metric, periods
from monitor.workers.health import Health
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.core.state.records import Wait
from workflow_engine.store.models import Batch, Instance

LISTED = 8


@requires(Capability.VIEW)
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "interlock_monitor/dashboard/page.html")


@region("dashboard", "interlock_monitor/dashboard/live.html", pause=1)
def dashboard(user: Any, query: QueryDict) -> dict[str, Any]:
    counts = statistics.current()
    health, waits = Health(counts), counts.by(Metric.WAITING)
    summaries = views.summaries(user, counts, health)
    titles = {summary["id"]: summary["title"] for summary in summaries}
    recent = Instance.objects.order_by("-serial").values(
        "id", "definition_id", "state", "attention", "created_at"
    )

    def titled(rows: Any) -> list[dict[str, Any]]:
        return [{**row, "process": titles.get(row["definition_id"])} for row in rows]

    return {
        "health": health,
        "states": counts.states(),
        "attention": counts.total(Metric.ATTENTION),
        "doubts": counts.total(Metric.DOUBT),
        "causes": titled(counts.causes()),
        "blocked": waits[Wait.BLOCKED],
        "open_tasks": waits[Wait.PERSON],
        "charts": charts(periods.ALL, query, health.now),
        "processes": sorted(summaries, key=lambda it: (-it["attention"], -it["states"]["running"]))[:LISTED],
        "recent": titled(recent[:LISTED]),
        "batches": Batch.objects.filter(state="running").count(),
    }
