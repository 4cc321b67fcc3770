"""The page on which an admin says what needs a second person's approval."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from designer.call_graph import callees
from designer.drafts.decisions import DecisionDrafts
from designer.drafts.processes import ProcessDrafts
from designer.drafts.repository import Drafts
from designer.reviews.steps import cancel_needless_reviews
from workflow_engine.access import Capability, can
from workflow_engine.access.guards import requires
from workflow_engine.access.models import ReviewRule, Token
from workflow_engine.access.review_rules import allowed_tokens, change_rule, current_rule, token_label
from workflow_engine.queries import definitions, visibility

CHANGES_SHOWN = 10
SCOPES = {
    "nothing": "Nothing",
    "everything": "Every process and decision",
    "chosen": "The processes and decisions chosen below",
}


class RuleForm(forms.Form):
    shown = forms.IntegerField(required=False, widget=forms.HiddenInput)
    """The id of the rule that the page showed."""
    scope = forms.ChoiceField(choices=SCOPES)
    processes = forms.MultipleChoiceField(required=False)
    decisions = forms.MultipleChoiceField(required=False)
    tokens = forms.TypedMultipleChoiceField(required=False, coerce=int)

    def __init__(self, user: Any, rule: ReviewRule, data: Any = None) -> None:
        allowed = allowed_tokens(rule)
        scope = "everything" if rule.everything else "chosen" if rule.is_on else "nothing"
        initial = {"shown": rule.pk, "scope": scope, "tokens": [it.pk for it in allowed]}
        super().__init__(data, initial=initial | {"processes": rule.processes, "decisions": rule.decisions})
        tokens = Token.objects.select_related("user").prefetch_related("user__groups").order_by("pk")
        self.offered_tokens = {
            it.pk: it for it in tokens if it in allowed or can(it.user, Capability.PUBLISH)
        }
        self._offer("tokens", {pk: token_label(token) for pk, token in self.offered_tokens.items()})
        self._offer("processes", _names(ProcessDrafts(user), rule.processes))
        self._offer("decisions", _names(DecisionDrafts(user), rule.decisions))

    def _offer(self, name: str, labels: dict[Any, str]) -> None:
        field: Any = self.fields[name]
        field.choices = sorted(labels.items(), key=lambda choice: choice[1].casefold())

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("scope") != "chosen":
            data["processes"] = data["decisions"] = []
        elif not (self.errors or data["processes"] or data["decisions"]):
            raise forms.ValidationError("Choose at least one process or decision.")


def _names(drafts: Drafts, chosen: list[str]) -> dict[str, str]:
    """Names every id that is published, drafted or already chosen."""
    drafted = dict(drafts.all().filter(archived=False).values_list("definition_id", "name"))
    live = {id_: version.title for id_, version in drafts.current_versions().items()}
    return {id_: id_ for id_ in chosen} | drafted | live


def _uncovered_callees(user: Any, rule: ReviewRule) -> Iterator[str]:
    """Yields what the chosen processes call, and the rule does not cover."""
    for id_, version in definitions.current_processes(user).items():
        for callee in callees(version.definition) if id_ in rule.processes else ():
            if not rule.covers(callee.id, is_process=callee.is_process):
                yield f"the {'process' if callee.is_process else 'decision'} {callee.id}"


@transaction.atomic
def _save(request: HttpRequest, form: RuleForm) -> bool:
    """Returns False if the rule has changed since the page showed it."""
    definitions.lock()
    data = form.cleaned_data
    if data["shown"] != current_rule().pk:
        return False
    change_rule(
        request.user.get_username(),
        everything=data["scope"] == "everything",
        processes=data["processes"],
        decisions=data["decisions"],
        tokens=[form.offered_tokens[pk] for pk in data["tokens"]],
    )
    for repository in (ProcessDrafts, DecisionDrafts):
        cancel_needless_reviews(repository(request.user))
    return True


@never_cache
@requires(Capability.ADMINISTER)
def page(request: HttpRequest) -> HttpResponse:
    visibility.require_all_visible(request.user)
    rule = current_rule()
    form = RuleForm(request.user, rule, request.POST if request.method == "POST" else None)
    if form.is_valid():
        if _save(request, form):
            messages.success(request, "The rule is saved.", fail_silently=True)
            return redirect(request.path)
        form, overtaken = RuleForm(request.user, rule := current_rule()), True
    else:
        overtaken = False
    context = {
        "form": form,
        "overtaken": overtaken,
        "uncovered": sorted({*_uncovered_callees(request.user, rule)}),
        "changes": ReviewRule.objects.order_by("-pk")[:CHANGES_SHOWN],
    }
    return render(request, "interlock_designer/review_rule.html", context)
