"""Completes the tasks that were selected in the list. The address names them, so no other is touched."""

from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh, retarget

from monitor.acts import act
from monitor.tasks import filters
from workflow_engine import WorkflowEngine, WorkflowError
from workflow_engine.access import Capability, several
from workflow_engine.access.guards import requires
from workflow_engine.access.zones import zone_of
from workflow_engine.errors import InvalidInput, NotFound
from workflow_engine.forms import TaskForm
from workflow_engine.forms.entries import Entries, entries_of
from workflow_engine.forms.shared import SharedForm
from workflow_engine.queries import instances
from workflow_engine.queries import tasks as task_queries
from workflow_engine.runtime.snapshots import UserTaskView
from workflow_engine.text import counted


class _Picked:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self.found = several.find(request.user, request.GET.getlist("pick"))
        self.tasks = [it for it in self.found.values() if isinstance(it, UserTaskView)]
        if not self.tasks:
            raise NotFound("None of these tasks is among yours. They may be done, or taken by someone else.")
        if WorkflowEngine.durable().task_form(self.tasks[0].id).django_form:
            raise InvalidInput("Each of these tasks has a form of its own. Open them one by one.")
        self.shared = SharedForm([task.id for task in self.tasks])

    def form(self, posted: Entries | None, *, following: bool = True) -> TaskForm:
        user, zone = self._request.user, zone_of(self._request.COOKIES)
        submit = f"Complete {counted(len(self.tasks), 'task')}"
        return TaskForm(
            self.shared.evaluate, posted, user=user, zone=zone, following=following, submit=submit
        )

    def rows(self) -> list[dict[str, Any]]:
        origins = task_queries.origins(self._request.user, self.tasks)
        return [{"task": task, "origin": origins[task.id]} for task in self.tasks]


@never_cache
@requires(Capability.DO_TASKS)
def page(request: HttpRequest) -> HttpResponse:
    try:
        picked = _Picked(request)
        definition = instances.get(request.user, picked.tasks[0].instance_id).definition
        form = picked.form(None)
    except WorkflowError as error:
        status = 404 if isinstance(error, NotFound) else 400
        return render(request, "interlock_monitor/tasks/inbox.html", {"gone": str(error)}, status=status)
    shown = filters.kept(request.GET)
    shown.setlist("pick", [task.id for task in picked.tasks])
    context = {
        "several": [
            row | {"own": own} for row, own in zip(picked.rows(), picked.shared.own_values(), strict=True)
        ],
        "missing": len(picked.found) - len(picked.tasks),
        "shown": shown.urlencode(),
        "definition": definition,
        "node": definition.graph.nodes[picked.tasks[0].node_id],
        "form": form,
    }
    return render(request, "interlock_monitor/tasks/several.html", context)


@act(Capability.DO_TASKS, once=False)
def follow(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_Picked(request).form(entries_of(request.POST)).render())


@act(Capability.DO_TASKS)
def complete(request: HttpRequest) -> HttpResponse:
    picked = _Picked(request)
    form = picked.form(entries_of(request.POST), following=False)
    if form.has_new_values:  # they may be listed with the tasks, outside the form
        changed = "Nothing was completed, as a value in one of these tasks has changed. Check them again."
        messages.warning(request, changed, fail_silently=True)
        return HttpResponseClientRefresh()
    if not form.is_valid():
        return HttpResponse(form.render())
    rows = {row["task"].id: row for row in picked.rows()}
    results = several.complete(request.user, picked.found, picked.shared.answers)
    context = {
        "results": [
            rows.get(it.id, {}) | {"result": it} for it in sorted(results, key=lambda it: it.completed)
        ],
        "completed": sum(it.completed for it in results),
        "pressed": form.pressed,
        "kept": filters.kept(request.GET),
    }
    # Any status but 200 tells a form's key that the post has acted.
    response = render(
        request, "interlock_monitor/tasks/results.html", context, status=HTTPStatus.MULTI_STATUS
    )
    return retarget(response, "#several")
