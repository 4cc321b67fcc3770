"""Definition files as the commands read them, and their problems as the commands print them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.core.management.base import CommandError

from workflow_engine.errors import DefinitionError, Problem


def describe(path: str, problems: Iterable[Problem]) -> str:
    """A line each, in the form of a compiler's, which editors and terminals turn into links."""
    lines = []
    for problem in problems:
        place = ":".join(str(part) for part in (path, problem.line, problem.column) if part)
        element = f"{problem.element}: " if problem.element else ""
        lines.append(f"{place}: {problem.severity}: {element}{problem.message} [{problem.code}]")
    return "\n".join(lines)


@contextmanager
def problems_in(path: str) -> Iterator[None]:
    try:
        yield
    except DefinitionError as error:
        raise CommandError(describe(path, error.problems)) from error
