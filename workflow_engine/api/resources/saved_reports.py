"""Saved reports. `access.saved_reports` has the rules."""

from workflow_engine.access import saved_reports
from workflow_engine.access.saved_reports import SavedReport
from workflow_engine.api.http.inputs import Body, Query
from workflow_engine.api.http.pages import Page, single_page
from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.errors import InvalidInput
from workflow_engine.users.roles import Capability

routes = Routes("Saved reports", "Keep a report's parameters under a name")

PARAMETERS = ("from", "to", "last", "by", "value")


class OfProcess(Query):
    process: str | None = None


class NewSavedReport(Body):
    process: str
    name: str
    parameters: dict[str, str] = {}
    """Those of the report: `from`, `to`, `last`, `by` and `value`."""
    shared: bool = False
    """Whether everyone who may see the process sees it too."""


class SavedReportChange(Body):
    name: str | None = None
    shared: bool | None = None


@routes.add("GET saved-reports/", Capability.VIEW)
def list_saved_reports(call: ApiRequest, query: OfProcess) -> Page[SavedReport]:
    """List your saved reports, and those that others share

    For the figures of one, pass its `parameters` to `reports/{process}/`.
    """
    return single_page(saved_reports.listing(call.user, query.process))


@routes.add("POST saved-reports/", Capability.VIEW, statuses=(201,))
def save_report(call: ApiRequest, body: NewSavedReport) -> SavedReport:
    """Save a report"""
    if unknown := body.parameters.keys() - PARAMETERS:
        raise InvalidInput(f"A report has no parameter {min(unknown)!r}. It has: {', '.join(PARAMETERS)}.")
    return saved_reports.save(call.user, body.process, body.parameters, body.name, body.shared)


@routes.add("PATCH saved-reports/<int:id>/", Capability.VIEW)
def change_saved_report(call: ApiRequest, id: int, body: SavedReportChange) -> SavedReport:
    """Rename a saved report of yours, or change whether it is shared"""
    old = saved_reports.own(call.user, id)
    name = old.name if body.name is None else body.name
    return saved_reports.change(call.user, id, name, old.shared if body.shared is None else body.shared)


@routes.add("POST saved-reports/<int:id>/remove/", Capability.VIEW)
def remove_saved_report(call: ApiRequest, id: int, body: Body) -> SavedReport:
    """Remove a saved report of yours"""
    return saved_reports.delete(call.user, id)
