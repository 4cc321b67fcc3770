"""Works out what an instance adds to the statistics in its present state.

This uses the instance's rows and not its events, so it is right after a migration, a repair or a restore.
"""

from collections import Counter

from monitor.models import Metric
from workflow_engine.queries.unrestricted import Summary
from workflow_engine.runtime.snapshots import Wait

Key = tuple[str, str, int, str, str]
"""A statistic's kind, process, version, name and detail."""

STATUSES = {Wait.BLOCKED: "blocked", Wait.INCIDENT: "failed", Wait.SETTLEMENT: "unknown"}
"""A token's status, by what it waits for. With any other wait it is `waiting`."""


def contribution(instance: Summary) -> Counter[Key]:
    def key(metric: Metric, name: str = "", detail: str = "") -> Key:
        return metric, instance.process, instance.version, name, detail

    counts = Counter([key(Metric.STATE, instance.state)])
    if instance.attention:
        counts[key(Metric.ATTENTION)] = 1
    for node_id, wait, number in instance.records["tokens"]:
        counts[key(Metric.TOKEN, node_id, wait)] = number
        counts[key(Metric.HOLDING, node_id, STATUSES.get(wait, "waiting"))] = 1
        counts[key(Metric.WAITING, wait)] = 1
    for handler, number in instance.records["calls"]:
        counts[key(Metric.QUEUE, handler)] = number
    for cause, number in instance.records["incidents"]:
        counts[key(Metric.CAUSE, cause)] = number
        counts[key(Metric.AFFECTED, cause)] = 1
    for node_id, number in instance.records["unknown"]:
        counts[key(Metric.DOUBT)] += number
        counts[key(Metric.UNKNOWN, node_id)] = 1
    return counts
