"""Whom a task's `exclude` keeps from it, and what those people may not do to its instance."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from workflow_engine import feel
from workflow_engine.core.state import completers
from workflow_engine.core.state.expressions import Context, cannot_evaluate, mistake_in
from workflow_engine.core.state.records import Activity, UserTask
from workflow_engine.core.state.run import Run, Stuck
from workflow_engine.core.user_tasks.names import fold, names_in
from workflow_engine.core.user_tasks.rights import Rights, is_among
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.model import Node, Process
from workflow_engine.definition.people import INITIATOR
from workflow_engine.definition.templates import expressions_in
from workflow_engine.errors import WorkflowError


class _Everyone(Context):
    """`initiator` and `completed by` can each stand for several people, such as one for each round of a loop.

    An exclusion is evaluated in as many turns as it takes for each of them to have been the value.
    """

    def __init__(self, run: Run, node: Node, at: Activity | None, inputs: Mapping[str, Any] | None) -> None:
        super().__init__(run, at, inputs)
        # A multi-instance task that excludes its own completers needs another person for each item.
        self._path = {name: key for name, key in ((at and at.path) or {}).items() if name != node.id}
        self.turn, self.turns = 0, 1

    def __getitem__(self, name: str) -> Any:
        if name.startswith(feel.COMPLETED_BY):
            node_id = name.removeprefix(feel.COMPLETED_BY)
            done = completers.attempts(self._run, node_id, self._path)
            people = list(dict.fromkeys(who for it in done for who in (it.worker, it.on_behalf_of) if who))
            is_list = people and completers.are_many(self._run, node_id, self._path)
            return people if is_list else self._in_turn(people or [None])
        value, actual = super().__getitem__(name), self._run.instance.initiator
        is_hidden = name == INITIATOR and actual not in (None, value)
        if is_hidden and (value is None or not _sets_initiator(self._run.graph)):
            return self._in_turn([value, actual])
        return value

    def _in_turn(self, values: list[Any]) -> Any:
        self.turns = max(self.turns, len(values))
        return values[min(self.turn, len(values) - 1)]

    def value(self, text: str) -> Any:
        """An error inside a list leaves only a null, which would exclude nobody."""
        value = super().value(text)
        if problems := feel.parse(text).explain(self).problems:
            raise cannot_evaluate(text, mistake_in(text) or problems[0])
        return value


def _sets_initiator(graph: Graph) -> bool:
    """Whether the definition has a variable of that name. One that is only passed in lifts nothing."""
    owners: list[Process | Node] = [graph.process, *graph.nodes.values()]
    declared = [it.name for owner in owners for it in owner.variables]
    asked = [it.name for owner in owners for it in owner.form]
    written = [name for node in graph.nodes.values() for name in (node.into, *(node.outputs or ()))]
    return INITIATOR in (*declared, *asked, *written)


def evaluate(run: Run, token: Activity, inputs: Mapping[str, Any] | None) -> list[str]:
    """Return whom the task at a token excludes now, or raise `Stuck`."""
    node = run.node(token)
    if node.exclude is None:
        return []
    found = _evaluate(_Everyone(run, node, token, inputs if node.inputs else None), node.exclude)
    return found + list((run.instance.excluded or {}).get(node.id, ()))


def _evaluate(context: _Everyone, template: Any) -> list[str]:
    found = []
    while context.turn < context.turns:
        found += names_in(template, "an excluded person's name", _flat(context.fill(template)))
        context.turn += 1
    # As in `groups`, text may hold several names. The whole counts too, since a name may have a comma.
    return [part.strip() for name in found for part in (name, *name.split(",")) if part.strip()]


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _flat(item)
    else:
        yield value


def add(run: Run, task: UserTask, names: Iterable[str]) -> list[str]:
    """Exclude more people from a task, and return those who are new."""
    known = set(map(fold, task.excluded))
    new = list({key: name for name in names if (key := fold(name)) not in known}.values())
    if new:
        task.excluded = [*task.excluded, *new]
        remember(run, *new)
    return new


def remember(run: Run, *names: str | None) -> None:
    """Tie the names to their accounts, so that renaming an account lifts no exclusion."""
    if any(names) and run.host.accounts:
        run.host.accounts.remember([name for name in names if name])


def _tasks_excluding(run: Run, name: str) -> Iterator[Node]:
    """Yield the user tasks that exclude someone, or that would if they opened now."""
    yield from (
        run.graph.nodes[it.node_id] for it in run.user_tasks.all() if Rights.of(run, it).excludes(name)
    )
    for node in run.graph.excluding.values():
        scopes: list[Activity | None] = [*run.activities.find("node_id", run.graph.parent[node.id])]
        foreseen = [found for scope in scopes or [None] for found in _foresee(run, node, scope)]
        if is_among(run.host.accounts, name, [*foreseen, *(run.instance.excluded or {}).get(node.id, ())]):
            yield node


def _foresee(run: Run, node: Node, scope: Activity | None) -> Iterator[str]:
    """The variables may not be complete yet, so whatever cannot be evaluated is left out."""
    inputs = {}
    for key, template in (node.inputs or {}).items():
        with suppress(Stuck):
            inputs[key] = Context(run, scope).fill(template)
    for template in _flat(node.exclude):
        with suppress(Stuck):
            yield from _evaluate(_Everyone(run, node, scope, inputs), template)


def names_read(node: Node) -> set[str]:
    """Return the variables on which a task's exclusions depend."""
    texts = [*expressions_in(node.exclude), *expressions_in(node.inputs)]
    return {name for text in texts for name in feel.parse(text).names}


def keep(run: Run, name: str | None, variables: Iterable[str]) -> None:
    """Someone is about to set variables that no form asked them for. That must not lift their exclusions."""
    changing = set(variables)
    at_stake = {node.id for node in run.graph.excluding.values() if changing & names_read(node)}
    if name and at_stake:
        kept = dict(run.instance.excluded or {})
        for node_id in sorted(at_stake & {node.id for node in _tasks_excluding(run, name)}):
            kept[node_id] = list(dict.fromkeys([*kept.get(node_id, ()), name]))
        run.instance.excluded = kept or None


def task_excluding(run: Run, name: str) -> str | None:
    """Return the title of a task that excludes someone, here or in a process that may be called."""
    if node := next(_tasks_excluding(run, name), None):
        return node.title
    if run.graph.calls and is_among(run.host.accounts, name, filter(None, [run.instance.initiator])):
        return next((it.title for it in _called_tasks(run) if INITIATOR in names_read(it)), None)
    return None


def _called_tasks(run: Run) -> Iterator[Node]:
    graphs, seen = [run.graph], {run.instance.definition_id}
    for graph in graphs:
        for process in sorted({node.process or "" for node in graph.calls.values()} - seen):
            seen.add(process)
            if called := run.host.graph_of(process):
                graphs.append(called)
                yield from called.excluding.values()


def check_steering(run: Run, what: str) -> None:
    """Refuse an act by which an excluded person could get past the task, or change what it decides on."""
    if not run.actor:
        return
    if title := task_excluding(run, run.actor) or run.host.related_task_excluding(run, run.actor):
        raise WorkflowError(
            f"Cannot {what} in instance '{run.instance.id}': {run.actor} is excluded from {title}. "
            "Ask another operator."
        )
