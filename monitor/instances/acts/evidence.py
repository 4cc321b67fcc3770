"""Dialogs that show which attempts an act applies to."""

from typing import Any

from django import forms
from django.utils.text import capfirst

from monitor.instances.acts import fields
from monitor.instances.acts.base import ActDialog
from workflow_engine.queries import acts

_AFTER_AN_EFFECT = {
    "rerun": "This makes it happen a second time.",
    "waive": "The token goes on without another run.",
}


class StageDialog(ActDialog):
    """A node's attempts come and go, and only those that the dialog named are to be affected."""

    preview = "interlock_monitor/instance/affected.html"

    def prepare(self) -> None:
        stage = self.chosen.setdefault("node", "")
        super().prepare()
        self.affected = acts.affected(self.user, self.instance.id, self.action, stage)
        if effect := self.affected.effect:
            self.explanation = f"{capfirst(effect)} has taken effect already. {_AFTER_AN_EFFECT[self.action]}"

    def facts(self) -> list[object]:
        places = self.affected.places
        return [places] if places else []  # with none, the engine says why


class AttemptDialog(ActDialog):
    preview = "interlock_monitor/instance/subject.html"

    def prepare(self) -> None:
        self.name, self.subject = acts.named_attempt(
            self.user, self.instance.id, self.chosen.get("attempt", "")
        )
        self.title = f"{self.act.label} {self.name}"
        super().prepare()

    def title_of(self, target: str) -> str:
        return self.name

    def facts(self) -> list[object]:
        return [(self.subject.outcome, self.subject.result, self.subject.error)]


class SettleDialog(AttemptDialog):
    outcome = forms.ChoiceField(
        label="What happened?",
        widget=forms.RadioSelect,
        choices=[
            ("succeeded", "It took effect. The process goes on, and a verifier still has to pass."),
            ("failed", "It did not take effect. The stage may then be retried."),
        ],
    )
    result = fields.JsonField("Result", "Optional JSON, for the outputs of a stage that took effect.", rows=2)
    force = forms.BooleanField(label="Settle although the call may still be running", required=False)

    def prepare(self) -> None:
        super().prepare()
        if not self.is_bound:
            del self.fields["force"]  # offered only after a refusal

    def perform(self, values: dict[str, Any]) -> str:
        return f"{super().perform(values)} as {values['outcome']}"
