"""The page on which each person chooses when they get mail."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from workflow_engine.access import Capability
from workflow_engine.access.guards import requires
from workflow_engine.calendars.zones import zone_names
from workflow_engine.notifications import preferences, recording


class PreferenceForm(forms.Form):
    mode = forms.ChoiceField(
        label="Send me mail",
        choices={"at_once": "At once", "digest": "As a daily digest", "off": "Never"},
        widget=forms.RadioSelect,
    )
    hour = forms.TypedChoiceField(
        label="Time of the digest", coerce=int, choices=[(hour, f"{hour:02}:00") for hour in range(24)]
    )
    zone = forms.ChoiceField(
        label="Time zone",
        choices=lambda: [(name, name.replace("_", " ")) for name in zone_names()],
        help_text="For the digest, and for the due dates in mails.",
    )


@requires(Capability.VIEW, Capability.DO_TASKS)
def page(request: HttpRequest) -> HttpResponse:
    now = preferences.get(request.user)
    initial = vars(now) | {"zone": now.zone or timezone.get_current_timezone_name()}
    form = PreferenceForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        preferences.choose(request.user, preferences.Preference(**form.cleaned_data))
        messages.success(request, "Your choice is saved.", fail_silently=True)
        return redirect("interlock_tasks:notifications")
    context = {"form": form, "is_on": recording.is_on(), "address": preferences.address_of(request.user)}
    return render(request, "interlock_monitor/tasks/notifications.html", context)
