"""`completed by`, which asks the instance in which the expression is evaluated."""

from collections.abc import Iterator
from typing import Any

from workflow_engine.feel import tree
from workflow_engine.feel.errors import Undefined, excerpt
from workflow_engine.feel.functions import built_in
from workflow_engine.feel.kinds import lift
from workflow_engine.feel.run import COMPLETED_BY, Run

NAME = tree.Name("completed by")


@built_in(NAME.name, "node: string")
def completed_by(run: Run, node: str) -> Any:
    try:
        return lift(run.variables[COMPLETED_BY + node])
    except KeyError:
        raise Undefined(f"there is no user task {excerpt(node)} here") from None


def tasks_in(root: tree.Node) -> Iterator[str | None]:
    """Yields the id in each call, or None where it is computed."""
    for node in root.walk():
        match node:
            case tree.Call(function, (tree.Literal(str(task)),)) if function == NAME:
                yield task
            case tree.Call(function, _) if function == NAME:
                yield None
