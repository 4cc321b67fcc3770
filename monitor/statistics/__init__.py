"""Counts that cost the same however many instances there are.

The engine knows nothing of them. They are folded from its history feed afterwards, by workers and by
whoever looks at them.
"""

from monitor.models import Metric
from monitor.statistics.counts import PAST, Counts, catch_up, common_causes, current, largest_groups

__all__ = ["PAST", "Counts", "Metric", "catch_up", "common_causes", "current", "largest_groups"]
