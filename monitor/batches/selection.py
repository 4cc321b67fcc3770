"""The instances that a batch is to act on: those picked in the list, or all that match its filters."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict

from monitor.instances.listing import as_meant
from workflow_engine import WorkflowEngine
from workflow_engine.errors import InvalidInput, WorkflowError
from workflow_engine.runtime.arguments import tidy
from workflow_engine.runtime.maintenance import search
from workflow_engine.runtime.maintenance.batches import BatchView
from workflow_engine.store.models import Instance


@dataclass(frozen=True)
class Selection:
    ids: list[str]
    filters: dict[str, str]

    @classmethod
    def of(cls, query: QueryDict) -> Self:
        ids = list(dict.fromkeys(map(tidy, query.getlist("instance"))))
        given = {name: ",".join(query.getlist(name)).strip() for name in search.FILTERS}
        filters = {name: tidy(value) for name, value in given.items() if value}
        # A day becomes the reader's first or last moment of it, which a later post or a worker reads alike.
        for name in filters.keys() & search.TIME_FILTERS:
            with suppress(InvalidInput):  # `rows` reports it
                filters[name] = search.moment_of(name, filters[name]).isoformat()
        return cls(ids, {} if ids else as_meant(filters))

    def narrowed(self, **filters: str) -> Self:
        return replace(self, filters=self.filters | filters)

    def as_of_now(self) -> Self:
        """Instances that start while someone reads the confirmation are not theirs to hit."""
        now = WorkflowEngine.durable().context.now().isoformat()
        return self if self.ids else replace(self, filters={"created_before": now} | self.filters)

    def rows(self) -> QuerySet[Instance]:
        found = search.instances(**self.filters)
        return found.filter(id__in=self.ids) if self.ids else found

    def query(self) -> str:
        return urlencode({"instance": self.ids} | self.filters, doseq=True)

    def begin(
        self, request: HttpRequest, action: str, arguments: dict[str, Any], among: Collection[str], shown: int
    ) -> BatchView:
        """`among` are the ids of those that still match, of the number that was `shown`."""
        if not among:
            raise WorkflowError("None of the instances that were counted matches any more. Reload the page.")
        which: dict[str, Any] = {"filters": self.filters}
        if self.ids:
            which = {"ids": list(self.rows().reverse().values_list("id", flat=True))}
        batch = WorkflowEngine.durable().batches.create(
            action,
            **which,
            arguments=arguments,
            reason=request.POST.get("reason", ""),
            actor=request.user.get_username(),
            among=set(among),
        )
        if batch.total < shown:
            left_out = f"Left out {shown - batch.total:,} of the {shown:,} counted, which changed meanwhile."
            messages.warning(request, left_out, fail_silently=True)
        return batch
