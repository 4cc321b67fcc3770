"""Lists the defined calendars, and lets an admin define, change and delete one."""

from contextlib import suppress
from datetime import date, timedelta
from itertools import groupby

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from monitor.acts import act, go_to
from monitor.calendars.forms import CalendarForm
from workflow_engine import InvalidInput, NotFound, WorkflowEngine, WorkflowError
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.calendars import Calendar, regions
from workflow_engine.calendars.calendar import USUAL_HOURS
from workflow_engine.calendars.notation import WEEKDAYS
from workflow_engine.calendars.zones import zone_names
from workflow_engine.queries import calendars
from workflow_engine.users.roles import can, require


@requires(Capability.VIEW)
def listing(request: HttpRequest) -> HttpResponse:
    rows = [(calendar, _week(calendar)) for calendar in calendars.defined(request.user)]
    return render(request, "interlock_monitor/calendars/list.html", {"calendars": rows})


@requires(Capability.ADMINISTER)
def new(request: HttpRequest) -> HttpResponse:
    return _form_page(request, None)


@requires(Capability.VIEW)
def page(request: HttpRequest, name: str) -> HttpResponse:
    try:
        calendar = calendars.named(request.user, name)
    except NotFound:
        raise Http404 from None
    return _form_page(request, calendar)


@act(Capability.ADMINISTER)
def delete(request: HttpRequest, name: str) -> HttpResponse:
    actor, reason = request.user.get_username(), request.POST.get("reason")
    WorkflowEngine.durable().calendars.delete(name, actor, reason=reason)
    return go_to(request, reverse("interlock_monitor:calendars"), f"The calendar “{name}” is deleted.")


def _form_page(request: HttpRequest, calendar: Calendar | None) -> HttpResponse:
    engine = WorkflowEngine.durable()
    form = CalendarForm(request.POST if request.method == "POST" else None, calendar)
    if form.is_bound:
        require(request.user, Capability.ADMINISTER)
    if form.is_valid():
        actor, reason = request.user.get_username(), request.POST.get("reason")
        try:
            saved = engine.calendars.define(
                **form.settings(), actor=actor, reason=reason, replace=calendar is not None
            )
        except WorkflowError as error:
            form.add_error(None, str(error))
        else:
            messages.success(
                request, "The calendar is saved. Dates that were computed before stay as they are."
            )
            return redirect("interlock_monitor:calendar", saved.name)
    context: dict[str, object] = {"form": form, "calendar": calendar}
    if can(request.user, Capability.ADMINISTER):
        context |= {"codes": regions.codes(), "zones": zone_names()}
    if calendar:
        context["closed"] = _closed_days(calendar, engine.now().astimezone(calendar.time_zone()).date())
    return render(request, "interlock_monitor/calendars/calendar.html", context)


def _week(calendar: Calendar) -> list[str]:
    """Words the hours, such as "Mon–Thu 08:00-17:00"."""
    if not (hours := calendar.hours):
        return [f"{USUAL_HOURS}, except at weekends"]
    runs = ((text, [day[:3].title() for day in days]) for text, days in groupby(WEEKDAYS, hours.get) if text)
    return [f"{'–'.join(dict.fromkeys((days[0], days[-1])))} {text}" for text, days in runs]


def _closed_days(calendar: Calendar, today: date) -> list[date]:
    """The holidays and days off of the coming year that would otherwise be worked."""
    closed = []
    with suppress(InvalidInput):  # the package's holidays end there, which whoever counts that far is told
        for day in (today + timedelta(days) for days in range(366)):
            if not calendar.hours_on(day) and not calendar.is_weekend(day):
                closed.append(day)
    return closed
