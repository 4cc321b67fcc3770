"""The instances that a batch is to act on: those picked in the list, or all that match its filters."""

from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import QueryDict

from workflow_engine import WorkflowEngine
from workflow_engine.runtime import search
from workflow_engine.runtime.arguments import tidy
from workflow_engine.runtime.batches import BatchView
from workflow_engine.store.models import Instance


@dataclass(frozen=True)
class Selection:
    ids: list[str]
    filters: dict[str, str]

    @classmethod
    def of(cls, query: QueryDict) -> Self:
        ids = list(dict.fromkeys(map(tidy, query.getlist("instance"))))
        given = {name: ",".join(query.getlist(name)).strip() for name in search.FILTERS}
        return cls(ids, {} if ids else {name: tidy(value) for name, value in given.items() if value})

    def narrowed(self, **filters: str) -> Self:
        return replace(self, filters=self.filters | filters)

    def as_of_now(self) -> Self:
        """Instances that start while someone reads the confirmation are not theirs to hit."""
        now = WorkflowEngine.durable().kernel.now().isoformat()
        return self if self.ids else replace(self, filters={"created_before": now} | self.filters)

    def rows(self) -> QuerySet[Instance]:
        found = search.instances(**self.filters)
        return found.filter(id__in=self.ids) if self.ids else found

    def query(self) -> str:
        return urlencode({"instance": self.ids} | self.filters, doseq=True)

    def begin(self, action: str, arguments: dict[str, Any], reason: str, actor: str) -> BatchView:
        which: dict[str, Any] = {"filters": self.filters}
        if self.ids:
            which = {"ids": list(self.rows().reverse().values_list("id", flat=True))}
        batches = WorkflowEngine.durable().batches
        return batches.create(action, **which, arguments=arguments, reason=reason, actor=actor)
