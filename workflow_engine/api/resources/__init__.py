"""The routes. Each reads its request, calls the runtime, and holds no rule of its own."""

from workflow_engine.api.resources import (
    absences,
    acts,
    backtests,
    batches,
    calendars,
    comments,
    definitions,
    evidence,
    files,
    instances,
    jobs,
    messages,
    operations,
    repairs,
    requests,
    streams,
    tasks,
)

_MODULES = (
    definitions,
    backtests,
    instances,
    streams,
    tasks,
    absences,
    requests,
    comments,
    files,
    messages,
    evidence,
    jobs,
    repairs,
    batches,
    calendars,
    operations,
)
ROUTES = [route for module in _MODULES for route in (*module.routes, *acts.routes_beside(module.routes))]
