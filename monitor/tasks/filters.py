"""The inbox's address holds its search, its filters and its order. A value that makes no sense is ignored."""

import re
from datetime import datetime, timedelta
from typing import Any

from django.http import QueryDict

from monitor.parameters import one_of, words
from workflow_engine.queries.inbox.selection import MAX_TEXT, Selection, Sort

FILTERS = ("process", "priority", "due", "title")
KEPT = ("show", "q", "inside", "sort", *FILTERS, "limit")
"""The parameters that go along to a task's page and back."""

SORTS: dict[Sort, str] = {"due": "Due date", "priority": "Priority", "process": "Process", "title": "Title"}
PRIORITIES = {"75": "75 and above", "51": "Above normal", "50-50": "Normal", "0-49": "Below normal"}
DUE = {"overdue": "Overdue", "day": "Within a day", "week": "Within a week", "none": "No due date"}

_DAYS = {"overdue": 0, "day": 1, "week": 7}
_PRIORITY = re.compile(r"([0-9]{1,3})(?:-([0-9]{1,3}))?")


def selection(query: QueryDict, now: datetime) -> Selection:
    due, priority = query.get("due", ""), _PRIORITY.fullmatch(query.get("priority", ""))
    return Selection(
        sort=next(it for it in SORTS if it == one_of(query, "sort", SORTS)),
        q=words(query, "q")[:MAX_TEXT],
        inside_words=bool(query.get("inside")),
        title=words(query, "title")[:MAX_TEXT],
        definition=words(query, "process") or None,
        min_priority=int(priority[1]) if priority else None,
        max_priority=int(priority[2]) if priority and priority[2] else None,
        due_before=now + timedelta(days=_DAYS[due]) if due in _DAYS else None,
        has_due=False if due == "none" else None,
    )


def controls(query: QueryDict, chosen: Selection, processes: dict[str, str]) -> dict[str, Any]:
    """Returns what the form of filters shows. A menu also has any unusual value of the address."""
    given = {
        "process": chosen.definition,
        "priority": None if chosen.min_priority is None else query["priority"],
        "due": query.get("due") if query.get("due") in DUE else None,
        "title": chosen.title,
    }
    priorities = dict(PRIORITIES)
    if chosen.min_priority is not None:
        priorities.setdefault(
            str(given["priority"]), f"{chosen.min_priority} to {chosen.max_priority or 100}"
        )
    if chosen.definition:
        processes = {chosen.definition: chosen.definition} | processes
    return {
        "given": {name: value for name, value in given.items() if value},
        "sort": chosen.sort,
        "sorts": SORTS,
        "priorities": priorities,
        "dues": DUE,
        "processes": dict(sorted(processes.items(), key=lambda pair: pair[1].casefold())),
    }


def kept(query: QueryDict) -> QueryDict:
    found = QueryDict(mutable=True)
    found.update({name: query.get(name, "") for name in KEPT if query.get(name)})
    return found
