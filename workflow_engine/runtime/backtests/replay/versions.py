"""What the replays of one backtest share: the draft, the published versions and the calendars."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache

from workflow_engine.calendars import Calendar
from workflow_engine.core.state.records import Instance
from workflow_engine.decisions import DecisionDefinition
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.graph import Graph
from workflow_engine.definition.mappings import names_read_by
from workflow_engine.definition.model import Node
from workflow_engine.runtime.context import EngineContext
from workflow_engine.runtime.deployments.versions import version_digest
from workflow_engine.runtime.transactions.host import EngineHost
from workflow_engine.store.base import Version
from workflow_engine.store.codec import FORMAT


class Versions:
    """Each question costs at most one query in a whole backtest."""

    def __init__(
        self, context: EngineContext, replacements: Iterable[ProcessDefinition | DecisionDefinition]
    ) -> None:
        self._context = context
        drafts = list(replacements)
        self.processes = {it.id: it for it in drafts if isinstance(it, ProcessDefinition)}
        self.decisions = {it.id: it for it in drafts if isinstance(it, DecisionDefinition)}
        self.has_draft = bool(drafts)
        self._digests = {id_: version_digest(it) for id_, it in self.processes.items()}
        self.secret = EngineHost(context).secret()
        self._of_process = cache(context.catalog.versions)
        self._of_decision = cache(context.decisions.versions)
        self._to_call = cache(context.catalog.to_call)
        self._calendars = cache(context.store.calendars.all)
        self._former_calendars = cache(context.store.former_calendars)
        self._names: dict[tuple[int, tuple[str, ...]], tuple[Node, set[str]]] = {}

    def calendars_at(self, moment: datetime) -> Mapping[str, Calendar]:
        """Return the calendars as they were then. One that was defined later counts as it first was."""
        former = {it.name: it for until, it in reversed(self._former_calendars()) if until >= moment}
        return self._calendars() | former

    def names_read(self, node: Node, keys: tuple[str, ...]) -> set[str]:
        """Return the variables that these keys of a node may read."""
        if (found := self._names.get((id(node), keys))) is None:
            written = node.model_dump(include=set(keys))
            keyed = [f"={event.key}" for event in node.events if event.key and "events" in keys]
            # The node is kept too, so that no other object gets its id.
            found = self._names[id(node), keys] = node, names_read_by([written, keyed])
        return found[1]

    def draft_of(self, process: str, label: str | None = None) -> Graph | None:
        """A call that asks for another label would not get the draft."""
        draft = self.processes.get(process)
        return draft.graph if draft and label in (None, draft.version) else None

    def to_call(self, process: str, label: str | None) -> Graph | None:
        """Return what a call would get today, with the draft published."""
        if draft := self.draft_of(process, label):
            return draft
        found = self._to_call(process, label)
        return self._context.catalog.definition(process, found.number, found.digest).graph if found else None

    def format_of(self, instance: Instance, graph: Graph) -> int:
        """A draft gets the present format, unless publishing it would make no new version."""
        process, versions = instance.definition_id, self._of_process(instance.definition_id)
        if graph is self.draft_of(process):
            return next((it.format for it in versions if it.digest == self._digests[process]), FORMAT)
        return next((it.format for it in versions if it.number == instance.definition_version), FORMAT)

    def decision(self, id_: str, number: int | None, at: datetime) -> tuple[DecisionDefinition, int] | None:
        """Return the draft, or the version with that number, or else the one that was current then."""
        versions = self._of_decision(id_)
        if draft := self.decisions.get(id_):
            return draft, versions[0].number + 1 if versions else 1
        found = next((it for it in versions if it.number == number), None) or _current_at(versions, at)
        if found is None:
            return None
        return self._context.decisions.definition(id_, found.number, found.digest), found.number

    def decision_before(
        self, id_: str, number: int | None, at: datetime
    ) -> tuple[DecisionDefinition, int] | None:
        """Return the version that was current then. One of that very moment may have been the correction."""
        versions = [it for it in self._of_decision(id_) if it.number != number or it.created_at < at]
        found = _current_at(versions, at)
        return self.decision(id_, found.number if found else number, at)


def _current_at(newest_first: list[Version], at: datetime) -> Version | None:
    published = [it for it in newest_first if not it.restored] or newest_first
    return next((it for it in published if it.created_at <= at), published[-1] if published else None)
