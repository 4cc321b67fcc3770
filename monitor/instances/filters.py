"""Reads the filters and the order of the list of instances from a query string."""

from django.http import QueryDict

from workflow_engine.queries import instances
from workflow_engine.runtime.maintenance import search

NEWEST = "-created"


def filters_in(query: QueryDict) -> dict[str, str]:
    given = {name: query.get(name, "").strip() for name in search.FILTERS}
    given["state"] = ",".join(filter(None, query.getlist("state")))
    label = given.pop("label")  # a batch's page links back with it
    given["node"] = given["node"] or label
    return {name: value for name, value in given.items() if value}


def sort_in(query: QueryDict) -> str:
    sort = query.get("sort", "")
    return sort if sort.removeprefix("-") in instances.SORTS else NEWEST
