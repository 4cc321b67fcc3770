"""The HTTP task. docs/http-task.md is its manual."""

import asyncio
from collections.abc import Iterable

from workflow_engine.core.evidence.outcomes import Report
from workflow_engine.definition.model import Effect, Node
from workflow_engine.errors import Problem
from workflow_engine.runtime.handlers import Handler, Task, registry

NAME = "interlock.http"
EFFECTS = {
    "GET": Effect.NONE,
    "HEAD": Effect.NONE,
    "OPTIONS": Effect.NONE,
    "PUT": Effect.IDEMPOTENT,
    "DELETE": Effect.IDEMPOTENT,
    "POST": Effect.ONCE,
    "PATCH": Effect.ONCE,
}


async def _request(task: Task) -> Report:
    """Calls another system over HTTP."""
    from workflow_engine.connectors.http.exchange import Exchange  # httpx is slow to import

    return await Exchange(task).run()


class HttpHandler(Handler):
    def __init__(self) -> None:
        super().__init__(NAME, _request)

    def effect_on(self, node: Node) -> Effect:
        """The method gives only a default: a POST may be a search, and a GET may send a text message."""
        method = "GET" if node.verifies else str((node.inputs or {}).get("method", "GET"))
        return node.effect or EFFECTS.get(method.strip().upper(), Effect.ONCE)

    def problems(self, node: Node) -> Iterable[Problem]:
        from workflow_engine.connectors.http import checks

        return checks.problems(node)

    def call(self, task: Task) -> Report:
        return asyncio.run(_request(task))


registry[NAME] = HttpHandler()
