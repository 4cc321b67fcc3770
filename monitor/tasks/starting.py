"""Starts a process from a form made of its declared variables."""

import secrets

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from monitor import published
from monitor.acts import act, go_to
from workflow_engine import WorkflowEngine
from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.errors import InstanceExists, InvalidInput
from workflow_engine.forms import StartForm
from workflow_engine.runtime import arguments
from workflow_engine.runtime.catalog import Deployment


class InstanceForm(StartForm):
    def __init__(self, version: Deployment, request: HttpRequest) -> None:
        super().__init__(version.definition, request.POST if request.method == "POST" else None)
        self.fields["id"] = forms.CharField(
            label="Instance id",
            required=False,
            help_text="A name to find it by, such as an order’s number. Left empty, one is made up.",
            widget=forms.TextInput({"autocomplete": "off"}),
        )
        # Made with the page, so that sending the form twice starts one instance.
        spare = f"{version.definition_id[:200]}-{secrets.token_hex(8)}"
        self.fields["spare_id"] = forms.CharField(initial=spare, required=False, widget=forms.HiddenInput)

    def clean_id(self) -> str | None:
        try:
            return arguments.instance_id(self.cleaned_data["id"]) if self.cleaned_data["id"] else None
        except InvalidInput as fault:
            raise forms.ValidationError(str(fault)) from None


@requires(Capability.START)
def choose(request: HttpRequest) -> HttpResponse:
    return render(
        request, "interlock_monitor/tasks/processes.html", {"versions": published.current().values()}
    )


@never_cache
@requires(Capability.START)
def page(request: HttpRequest, process: str) -> HttpResponse:
    version = published.version(process)
    context = {"version": version, "title": published.title(version), "form": InstanceForm(version, request)}
    return render(request, "interlock_monitor/tasks/start.html", context)


@act(Capability.START)
def submit(request: HttpRequest, process: str) -> HttpResponse:
    form = InstanceForm(published.version(process), request)
    if form.is_valid():
        instance_id = form.cleaned_data["id"] or form.cleaned_data["spare_id"] or None
        try:
            actor = request.user.get_username()
            instance_id = WorkflowEngine.durable().start(process, instance_id, form.variables(), actor).id
        except InstanceExists as taken:
            if form.cleaned_data["id"]:
                form.add_error("id", str(taken))
    if form.errors:
        return render(request, "interlock_monitor/tasks/fields.html", {"form": form})
    return go_to(
        request, reverse("interlock_monitor:instance", args=[instance_id]), "The instance has started."
    )
