"""The rows of the table of processes."""

from typing import Any

from monitor.statistics import Metric
from monitor.workers.health import Health
from workflow_engine.queries import definitions


def summaries(user: Any, health: Health) -> list[dict[str, Any]]:
    own = health.counts.split("definition_id")
    return [
        {
            "id": process,
            "title": version.title,
            "version": version.number,
            "states": own[process].states(),
            "attention": own[process].total(Metric.ATTENTION),
            "pause": health.pause_of("process", process),
        }
        for process, version in definitions.current_processes(user).items()
    ]
