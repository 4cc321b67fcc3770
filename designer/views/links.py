"""The addresses that the editor is given."""

from django.urls import NoReverseMatch, reverse

from designer.models import BaseDraft

GENERAL_CALLS = ("session", "callable", "check", "yaml", "merge", "diff", "expression", "timer", "simulate")
DRAFT_CALLS = ("save", "file", "versions", "review", "publish", "start")
SCENARIO_CALLS = ("scenarios", "save_scenario", "delete_scenario", "scenario_files")


def general_urls() -> dict[str, str]:
    calls = {name: reverse(f"interlock_designer:{name}") for name in GENERAL_CALLS}
    return calls | {"library": reverse("interlock_designer:index")}


def urls_of(draft: BaseDraft) -> dict[str, str]:
    calls = {
        name: reverse(f"interlock_designer:{name}", args=[draft.pk]) for name in DRAFT_CALLS + SCENARIO_CALLS
    }
    return general_urls() | calls | {"page": draft.get_absolute_url()}


def instance_url(instance_id: str) -> str | None:
    try:
        return reverse("interlock_monitor:instance", args=[instance_id])
    except NoReverseMatch:  # A project may install the designer without the monitor.
        return None
