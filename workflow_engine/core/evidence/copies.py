"""Evidence depends on the variables behind a copy: an input of a subprocess or of a call, or an item.

BPMN evaluates an input once. That stays so until an evidence stage reads a copy whose source has changed:
then the input is evaluated again, so that the stage and all that follows it see the same value.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from workflow_engine.core import variables
from workflow_engine.core.expressions import Context
from workflow_engine.core.places import body_key
from workflow_engine.core.records import BODY, ROOT, UNDO, Activity, Scopes
from workflow_engine.core.run import Run

ITEMS = ""
"""Among the sources of a multi-instance body, the name of its collection."""


class Scope(NamedTuple):
    """A scope as an attempt remembers it. `Activity.sources` explains the last field."""

    id: int
    values: Mapping[str, Any]
    sources: Mapping[str, Sequence[Any]]


def each_scope(scopes: Scopes | None) -> Iterator[tuple[str, Scope]]:
    return ((key, Scope(*stored)) for key, stored in (scopes or {}).items())


def are_tracked(run: Run) -> bool:
    return bool(run.graph.evidence_stages or run.graph.calls)


def scopes_around(run: Run, activity: Activity) -> Scopes | None:
    """Outermost first. None if nothing in them is a copy."""
    found: dict[str, Sequence[Any]] = {}
    for scope in reversed(run.lineage(activity)[:-1]):
        if scope.role is UNDO:
            found = {}  # a compensation works on the variables as they once stood
        elif scope.copies:
            found.update(scope.copies)
        else:
            key = body_key(scope.node_id) if scope.role is BODY else scope.node_id
            values = {name: value for name, (value, _) in (scope.variables or {}).items()}
            found[key] = [scope.id, values, scope.sources or {}]
    return found if any(scope.sources for _, scope in each_scope(found)) else None


def split(run: Run, scopes: Scopes | None) -> tuple[Activity | None, dict[str, Sequence[Any]]]:
    """The innermost of the scopes that is still live, and those inside it, which have ended."""
    live, ended = None, dict(scopes or {})
    for key, scope in each_scope(scopes):
        activity = run.activities.get(scope.id)
        if activity is None or activity.done:
            break
        live = activity
        del ended[key]
    return live, ended


def inside(scopes: Scopes | None, outer: Activity) -> Scopes | None:
    """Those that lie within `outer`, which is one of them or the process."""
    ids = [scope.id for _, scope in each_scope(scopes)]
    first = ids.index(outer.id) + 1 if outer.id in ids else 0
    return dict(list((scopes or {}).items())[first:]) or None


def behind_items(scopes: Scopes | None) -> Iterator[str]:
    """The addresses of the variables that the collections among these scopes came from."""
    for _, scope in each_scope(scopes):
        yield from scope.sources[ITEMS][0] if ITEMS in scope.sources else ()


def make(run: Run, scope: Activity, inputs: Mapping[str, Any]) -> dict[str, Any]:
    """Evaluates a subprocess's inputs, and notes where they came from."""
    values, sources = {}, {}
    for name, template in inputs.items():
        context = Sources(run, scope)
        values[name] = context.fill(template)
        # An iteration's item never changes, and an input of the same name may be about to hide it.
        own = {local: context.seen[local] for local in scope.variables or () if local in context.seen}
        if reads := {at: n for at, n in context.reads.items() if not at.startswith(f"{scope.id}/")}:
            sources[name] = [reads, own]
    if sources and are_tracked(run):
        scope.sources = sources
    return values


class Sources(Context):
    """Gives each copy as it is, and also notes the variables behind it, as they were when it was made."""

    def __getitem__(self, name: str) -> Any:
        if name not in self._extra:
            holder = variables.holder_of(self._run, self._activity, name)
            if holder is None:
                self._note(variables.in_caller(self._run, name, taken=True))
            elif source := (holder.sources or {}).get(name):
                self._note(source[0])
        return super().__getitem__(name)

    def _note(self, reads: Mapping[str, int]) -> None:
        for address, version in reads.items():
            self.reads[address] = min(version, self.reads.get(address, version))


class Current(Context):
    """Gives each copy as it would be made now. With `keep`, that value replaces an outdated copy."""

    def __init__(
        self,
        run: Run,
        activity: Activity | None,
        extra: Mapping[str, Any] | None = None,
        *,
        ended: Scopes | None = None,
        keep: bool = False,
        in_place: Activity | None = None,
    ) -> None:
        """`ended` are the scopes inside `activity` that have ended. `in_place` stands for them."""
        super().__init__(run, activity, extra)
        self._ended, self._keep, self._in_place = list(ended or ()), keep, in_place
        self._stored = ended or {}

    @classmethod
    def within(cls, run: Run, scopes: Scopes | None) -> "Current":
        live, ended = split(run, scopes)
        return cls(run, live, ended=ended)

    def __getitem__(self, name: str) -> Any:
        if name in self._extra:
            return self._extra[name]
        for depth, key in reversed(list(enumerate(self._ended))):
            if name in self._scope(key).values:
                return self._of_ended(depth, key, name)
        holder = variables.holder_of(self._run, self._activity, name)
        if holder is None:
            return self._of_process(name)
        if name in (holder.sources or ()):
            return self._of_live(holder, name)
        return super().__getitem__(name)

    def _scope(self, key: str) -> Scope:
        return Scope(*(self._in_place.copies or {} if self._in_place else self._stored)[key])

    def _of_process(self, name: str) -> Any:
        run = self._run
        self.reads.update(variables.in_caller(run, name, taken=False))
        newer = (run.instance.newer_inputs or {}).get(name, {})
        if "value" not in newer:
            return super().__getitem__(name)
        if self._keep:
            variables.take_from_caller(run, name)
        self.reads[f"{ROOT}/{name}"] = variables.read(run, None, name)[2]
        return newer["value"]

    def _of_live(self, scope: Activity, name: str) -> Any:
        source = (scope.sources or {})[name]
        if not variables.changed_since(self._run, source[0]):
            self.reads.update(source[0])
            return super().__getitem__(name)
        outside = Current(self._run, self._run.parent(scope), source[1], keep=self._keep)
        value, source = self._copy_again(outside, scope.node_id, name, source, super().__getitem__(name))
        if not self._keep:
            return value
        scope.sources = {**(scope.sources or {}), name: source}
        variables.write(self._run, scope, {name: value})
        return super().__getitem__(name)

    def _of_ended(self, depth: int, key: str, name: str) -> Any:
        scope = self._scope(key)
        value, source = scope.values[name], scope.sources.get(name)
        if source and variables.changed_since(self._run, source[0]):
            ended = {outer: self._stored[outer] for outer in self._ended[:depth]}
            outside = Current(
                self._run, self._activity, source[1], ended=ended, keep=self._keep, in_place=self._in_place
            )
            value, source = self._copy_again(outside, key, name, source, value)
            if token := self._in_place:
                newer = [scope.id, {**scope.values, name: value}, {**scope.sources, name: source}]
                token.copies = {**(token.copies or {}), key: newer}
                token.frozen = values_in(token.copies)
        elif source:
            self.reads.update(source[0])
        return value

    def _copy_again(
        self, outside: Context, node_id: str, name: str, source: Sequence[Any], value: Any
    ) -> tuple[Any, Sequence[Any]]:
        node = self._run.graph.nodes.get(node_id)
        if node and name in (node.inputs or ()):  # a migration may have removed it
            value = outside.fill((node.inputs or {})[name])
        self.reads.update(outside.reads)
        return value, [outside.reads, source[1]]


def values_in(scopes: Scopes | None) -> dict[str, Any]:
    return {name: value for _, scope in each_scope(scopes) for name, value in scope.values.items()}


def context_of(run: Run, token: Activity, extra: Mapping[str, Any] | None = None) -> Context:
    """What a task's expressions see."""
    if token.node_id not in run.graph.evidence_stages:
        return Context(run, token, extra)
    if token.copies:
        return Current(run, run.parent(token), extra, ended=token.copies, keep=True, in_place=token)
    return Current(run, token, extra, keep=True)
