"""Publishing a draft: the versions that it makes, whose work it replaces, and who calls it."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction

from designer import published
from designer.call_graph import Callee, Definition, Published, callees, deployed_together
from designer.diagrams import Data
from designer.drafts import Shelf
from designer.models import BaseDraft, Draft
from workflow_engine import DefinitionError, NotFound, ProcessDefinition, WorkflowEngine, WorkflowError
from workflow_engine.decisions import read_definition
from workflow_engine.runtime.deployments.versions import digest_of


@dataclass
class Publication:
    """What publishing a file from a draft would do, as things stand."""

    draft: BaseDraft
    definition: Definition

    @cached_property
    def base(self) -> Published | None:
        return published.base_of(self.draft)

    @cached_property
    def current(self) -> dict[str, Published]:
        """The live version of each id in the file that has one."""
        found = {}
        for callee in deployed_together(self.definition):
            with suppress(NotFound):
                found[callee.id] = callee.published()
        return found

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each version that would be made, by id."""
        context = WorkflowEngine.durable().context
        numbers = {
            found.id: context.catalog.number_for(found)
            if isinstance(found, ProcessDefinition)
            else context.decisions.number_for(found)
            for found in deployed_together(self.definition).values()
        }
        return {id_: number for id_, number in numbers.items() if number}

    @cached_property
    def conflicts(self) -> list[Published]:
        """The live versions that would be replaced although the draft was not made from them."""
        known = (self.base and self.base.digest, digest_of(self.definition.source))
        return [found for found in self.current.values() if found.digest not in known]

    @property
    def unchanged(self) -> bool:
        """The designer's text of a version that was deployed as YAML differs, and says the same."""
        untouched = self.base and not self.draft.edited and not self.conflicts
        return bool(untouched or not self.numbers)

    def review(self) -> Data:
        members = deployed_together(self.definition)
        names = {callee.id: found.name or callee.id for callee, found in members.items()}
        callers, live = self._callers(), self.current.get(self.definition.id)
        former = deployed_together(read_definition(self.base.source)) if self.base else {}
        return {
            "versions": [{"id": id_, "name": names[id_], "number": n} for id_, n in self.numbers.items()],
            "unchanged": self.unchanged,
            "live": live and live.number,
            "conflicts": [described(found) for found in self.conflicts],
            "callers": _distinct([caller for callee in members for caller in callers[callee]]),
            "left": [
                described(callee.published())
                | {"callers": _distinct(callers[callee]), "startsItself": _starts_itself(callee)}
                for callee in former
                if callee not in members
            ],
        }

    def _callers(self) -> Mapping[Callee, list[Data]]:
        """By what they call: the processes that would be live afterwards, and the other drafts."""
        live = {Callee(True, id_): found.definition for id_, found in published.latest_versions().items()}
        own = deployed_together(self.definition)
        candidates = [(found, False) for found in {**live, **own}.values()]
        changed = Draft.objects.filter(edited=True, archived=False, xml__icontains="called")
        for draft in changed:
            if draft != self.draft:
                with suppress(DefinitionError):
                    members = deployed_together(ProcessDefinition.from_bpmn(draft.xml))
                    candidates += [(found, True) for found in members.values()]
        callers = defaultdict(list)
        for caller, is_draft in candidates:
            for callee in callees(caller):
                callers[callee].append({"id": caller.id, "name": caller.name or caller.id, "draft": is_draft})
        return callers


def _distinct(callers: list[Data]) -> list[Data]:
    """A published caller stands for its draft too."""
    by_id: dict[str, Data] = {}
    for caller in sorted(callers, key=lambda it: (it["draft"], it["name"])):
        by_id.setdefault(caller["id"], caller)
    return list(by_id.values())


def _starts_itself(callee: Callee) -> bool:
    return callee.is_process and bool(WorkflowEngine.durable().context.store.definitions.starts_of(callee.id))


def described(version: Published) -> Data:
    return {
        "id": version.definition_id,
        "name": version.name or version.definition_id,
        "number": version.number,
        "author": version.author,
        "note": version.note,
    }


def overtaken(draft: BaseDraft, revision: str) -> str | None:
    """Why a tab that shows this revision cannot publish."""
    if draft.revision == revision:
        return None
    return (
        f"{draft.updated_by or 'Someone'} has just changed this draft, and this tab shows it as it was. "
        "Reload it to see the changes."
    )


@transaction.atomic
def publish(
    shelf: Shelf,
    pk: int,
    *,
    revision: str,
    note: str,
    author: str,
    numbers: Mapping[str, int] | None = None,
    replace: bool = False,
) -> BaseDraft:
    """`numbers` are the versions that the analyst was promised. `replace` accepts the conflicts shown."""
    engine = WorkflowEngine.durable()
    # From here to the commit nobody else deploys, by whatever route.
    engine.context.store.definitions.lock()
    draft: BaseDraft = shelf.drafts.select_for_update().get(pk=pk)
    if reason := overtaken(draft, revision):
        raise WorkflowError(reason)
    publication = Publication(draft, read_definition(draft.xml))
    if numbers is not None and numbers != publication.numbers:
        raise WorkflowError(
            "Another version was published while you were looking, so yours was not. Review it again."
        )
    if publication.conflicts and not (replace and numbers):
        raise WorkflowError(" ".join(map(_conflict, publication.conflicts)))
    deployment = engine.publish(publication.definition, actor=author, note=note)
    former = shelf.drafts.filter(published_as=deployment.definition_id).exclude(pk=pk)
    for other in former:
        if isinstance(other, Draft):
            other.copy_scenarios_to(draft)
    former.update(published_as=None, edited=True)
    draft.published_as, draft.base_version = deployment.definition_id, deployment.number
    draft.edited = draft.archived = False
    draft.save()
    return draft


def _conflict(version: Published) -> str:
    return (
        f"Version {version.number} of '{version.definition_id}' was published by "
        f"{version.author or 'someone else'}, and this draft was not made from it. "
        "Compare the two before you replace it."
    )
