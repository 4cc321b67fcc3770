"""Published decisions. They have ids of their own, so one may share its id with a process."""

from dataclasses import dataclass, field
from datetime import datetime

from workflow_engine.decisions import DecisionDefinition
from workflow_engine.errors import DefinitionError
from workflow_engine.runtime.deployments.versions import VersionCatalog, digest_of
from workflow_engine.store.base import Store, Version


@dataclass(frozen=True)
class DecisionDeployment(Version):
    """A published version of a decision."""

    catalog: "DecisionCatalog" = field(kw_only=True, repr=False, compare=False)

    @property
    def definition(self) -> DecisionDefinition:
        return self.catalog.definition(self.definition_id, self.number, self.digest)

    @property
    def source(self) -> str:
        return self.definition.source


class DecisionCatalog(VersionCatalog[DecisionDefinition]):
    def __init__(self, store: Store) -> None:
        super().__init__(store, store.decisions, "decision", DecisionDefinition.from_source)

    def deployment(self, decision_id: str, number: int | None = None) -> DecisionDeployment:
        return DecisionDeployment(**vars(self.version(decision_id, number)), catalog=self)

    def deployments(self, decision_id: str | None) -> list[DecisionDeployment]:
        return [DecisionDeployment(**vars(found), catalog=self) for found in self.versions(decision_id)]

    def deploy(
        self, definition: DecisionDefinition, now: datetime, author: str | None, note: str
    ) -> DecisionDeployment:
        together = (definition, *definition.companions)
        if errors := [p for found in together for p in found.problems if p.severity == "error"]:
            raise DefinitionError(errors)
        digest = digest_of(definition.source)
        with self._store.transaction():
            self._store.definitions.lock()
            for found in together:
                if self._is_new(found, digest):
                    self._add(found, digest, now, author=author, note=note)
            return self.deployment(definition.id)
