"""The page of one task. Its form is outside the live regions, so that no update overwrites what is typed."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from monitor.acts import act, done, go_to
from monitor.live.regions import region
from monitor.tasks.answers import AnswerForm
from monitor.tasks.inbox import urgency
from workflow_engine import WorkflowEngine, WorkflowError
from workflow_engine.access import Capability, can, tasks
from workflow_engine.access.guards import requires
from workflow_engine.feel.json_text import value_text
from workflow_engine.forms.questions import label_of
from workflow_engine.queries import instances
from workflow_engine.queries import tasks as task_queries
from workflow_engine.runtime.snapshots import every_digit
from workflow_engine.users import directory

MAX_SUGGESTIONS = 500
MAX_INPUT_LENGTH = 5_000


@never_cache
@requires(Capability.DO_TASKS)
def page(request: HttpRequest, task_id: str) -> HttpResponse:
    try:
        with every_digit():
            task = tasks.get(request.user, task_id)
        form = AnswerForm(WorkflowEngine.durable().task_form(task.id))
        definition = instances.get(request.user, task.instance_id).definition
    except WorkflowError as error:
        return render(request, "interlock_monitor/tasks/inbox.html", {"gone": str(error)}, status=404)
    context = {
        "task": task,
        "process": definition.name or definition.id,
        "description": definition.graph.nodes[task.node_id].description,
        "inputs": [(label_of(name), *_input_text(value)) for name, value in task.inputs.items()],
        "form": form,
    }
    return render(request, "interlock_monitor/tasks/task.html", context)


def _scalar_text(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return value if isinstance(value, str) else value_text(value)


def _input_text(value: Any) -> tuple[str, bool]:
    """Returns a value as text, and whether that text is JSON."""
    parts = value if isinstance(value, list) else [value]
    if any(isinstance(part, list | dict) for part in parts):
        text, is_json = value_text(value, indent=2), True
    else:
        text, is_json = "" if value is None else ", ".join(map(_scalar_text, parts)), False
    return text[:MAX_INPUT_LENGTH] + "…" * (len(text) > MAX_INPUT_LENGTH), is_json


@region("task", Capability.DO_TASKS, personal=True)
def status(user: Any, query: QueryDict) -> dict[str, Any]:
    try:
        task = tasks.get(user, query.get("task", ""))
    except WorkflowError as error:
        return {"gone": str(error)}
    mine, permitted = task_queries.is_assigned_to(user, task.id), tasks.may_work_on(user, task.id)
    return {
        "task": task,
        "mine": mine,
        "permitted": permitted,
        "may_release": task.groups or task.for_everyone,
        "on_hold": task_queries.is_suspended(user, task.id),
        "closed": not permitted or not (mine or task.assignee is None),
        "urgency": urgency(task.due, WorkflowEngine.durable().now()),
    }


@act(Capability.DO_TASKS)
def claim(request: HttpRequest, task_id: str) -> HttpResponse:
    tasks.claim(request.user, task_id, request.POST.get("reason"))
    return done("The task is yours.")


@act(Capability.DO_TASKS)
def release(request: HttpRequest, task_id: str) -> HttpResponse:
    tasks.release(request.user, task_id, request.POST.get("reason"))
    return done("The task is free for someone else to take.")


@requires(Capability.DO_TASKS)
def assignees(request: HttpRequest, task_id: str) -> HttpResponse:
    names = [user.get_username() for user in directory.assignees()[:MAX_SUGGESTIONS]]
    return render(request, "interlock_monitor/tasks/reassign.html", {"task_id": task_id, "names": names})


@act(Capability.DO_TASKS)
def reassign(request: HttpRequest, task_id: str) -> HttpResponse:
    name = request.POST.get("assignee", "").strip()
    tasks.reassign(request.user, task_id, name, request.POST.get("reason"))
    if can(request.user, Capability.VIEW):
        return done(f"The task is now with {name}.")
    return go_to(request, reverse("interlock_tasks:index"), f"The task is now with {name}.")


@act(Capability.DO_TASKS)
def complete(request: HttpRequest, task_id: str) -> HttpResponse:
    task = tasks.get(request.user, task_id)
    form = AnswerForm(WorkflowEngine.durable().task_form(task_id), request.POST)
    if not form.is_valid():
        return render(request, "interlock/questions.html", {"form": form})
    tasks.complete(request.user, task_id, form.variables())
    return go_to(request, reverse("interlock_tasks:index", query=request.GET), f"{task.label} is done.")
