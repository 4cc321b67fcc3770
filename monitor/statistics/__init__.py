"""Counts that cost the same however many instances there are.

The engine knows nothing of them. They are folded from its history feed afterwards, by workers and by
whoever looks at them.
"""

from monitor.models import Metric
from monitor.statistics.counts import Counts, catch_up, current

__all__ = ["Counts", "Metric", "catch_up", "current"]
