"""Runs one step of the interpreter. `Run` has the queues in which steps wait."""

from collections.abc import Sequence
from typing import Any

from workflow_engine.core.state import incidents
from workflow_engine.core.state.records import Activity
from workflow_engine.core.state.run import STEP_NAMES, Run, StepFunction, Stuck


def run_now(run: Run, function: StepFunction, activity: Activity, arguments: Sequence[Any] = ()) -> None:
    """Run a step at once. If it raises `Stuck`, open an incident whose retry runs the step again."""
    try:
        function(run, activity, *arguments) if arguments else function(run, activity)  # unpacking is slow
    except Stuck as stuck:
        retry = [STEP_NAMES[stuck.retry]] if stuck.retry else [STEP_NAMES[function], *arguments]
        incidents.stop_token(run, activity, stuck, retry)
