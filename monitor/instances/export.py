"""Streams the list of instances as CSV."""

from django.http import HttpRequest, HttpResponseBase

from monitor.instances.filters import filters_in, sort_in
from workflow_engine import ProcessSnapshot, csv_text
from workflow_engine.access import Capability, downloads
from workflow_engine.access.guards import problem, requires
from workflow_engine.errors import InvalidInput
from workflow_engine.queries import instances
from workflow_engine.queries.downloads import Download

CHUNK = 1000
COLUMNS = {
    "id": "process_id",
    "process": "definition_id",
    "version": "definition_version",
    "state": "state",
    "needs_attention": "needs_attention",
    "active_nodes": "active_node_ids",
    "created_at": "created_at",
    "started_at": "started_at",
    "updated_at": "updated_at",
    "ended_at": "ended_at",
    "reason": "reason",
    "parent": "parent_id",
    "variables": "variables",
    "title": "title",
    "business_key": "business_key",
    "target_at": "target_at",
    "target_error": "target_error",
}


@requires(Capability.VIEW)
def download(request: HttpRequest) -> HttpResponseBase:
    try:
        filters = instances.resolve_node(request.user, filters_in(request.GET))
        parts = instances.export(request.user, filters, sort_in(request.GET), CHUNK)
    except InvalidInput as error:
        return problem(400, str(error))
    chunks = csv_text.chunks(COLUMNS, map(_rows, parts))
    return downloads.streamed(request, Download("instances.csv", csv_text.MEDIA_TYPE, chunks))


def _rows(snapshots: list[ProcessSnapshot]) -> csv_text.Rows:
    return ([record[name] for name in COLUMNS.values()] for record in map(ProcessSnapshot.to_dict, snapshots))
