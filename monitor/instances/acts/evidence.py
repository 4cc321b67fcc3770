"""The answers to doubt and failure."""

from typing import Any

from django import forms
from django.utils.text import capfirst

from monitor.instances.acts.base import Act, code, json_in, remark
from monitor.instances.acts.repeats import AGAIN, NAMED
from workflow_engine.core.evidence import doubts, freshness, repeats
from workflow_engine.core.operations import actions
from workflow_engine.core.operations.actions import Offer
from workflow_engine.core.state.run import Run
from workflow_engine.runtime.inspection.stages import Action
from workflow_engine.runtime.snapshots import every_digit


class OnStage(Act):
    def prepare(self) -> None:
        self.target = self.given.get("node", "")
        self.stage, self.submit = self.title_of(self.target), self.action.capitalize()
        self.title = f"{self.submit} “{self.stage}”?"


class Again(OnStage):
    """Retry and verify."""

    reason = remark()

    def perform(self, values: dict[str, Any]) -> str:
        getattr(self.instance, self.action)(self.target, actor=self.actor, **values)
        return "Verifying again" if self.action == "verify" else f"Retrying {self.stage}"


class OnShownAttempts(OnStage):
    """A node's attempts come and go, and only those that the dialog named are to be affected."""

    preview = "interlock_monitor/instance/affected.html"
    after_an_effect: str
    """What the act does to a token that would repeat one."""

    def prepare(self) -> None:
        super().prepare()
        self.offers, self.affected = self.read(self._affected)
        if done := self.read(self._done):
            self.explanation = f"{capfirst(done)} has taken effect already. {self.after_an_effect}"

    def _done(self, run: Run) -> str | None:
        tokens = (run.activities.get(offer.activity) for offer in self.offers)
        return next(
            (
                doubts.name(run, it)
                for token in tokens
                if token
                for it in repeats.repeated_effects(run, token)
            ),
            None,
        )

    def _affected(self, run: Run) -> tuple[list[Offer], list[str]]:
        is_node = self.target in run.graph.nodes
        offers = [
            offer
            for offer in actions.at_stage(run, self.target if is_node else self.target.rpartition("@")[0])
            if offer.name == self.action and (is_node or Action.of(run, offer).activity_id == self.target)
        ]
        return offers, [freshness.name(run, run.attempts[it.attempt]) for it in offers[:NAMED] if it.attempt]

    def facts(self) -> list[object]:
        return [self.offers] if self.offers else []  # with none, the engine says why

    def unnamed(self) -> int:
        return max(len(self.offers) - NAMED, 0)


class Rerun(OnShownAttempts):
    explanation = f"It runs as a new attempt, on the variables as they are now. {AGAIN}"
    after_an_effect = "This makes it happen a second time."
    destructive = True
    reason = remark()

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.rerun(self.target, actor=self.actor, **values)
        return f"Running {self.stage} again"


class Waive(OnShownAttempts):
    explanation = (
        "What waits for this stage goes on without its evidence. The waiver holds until the stage's inputs "
        "change."
    )
    after_an_effect = "The token goes on without another run."
    destructive = True
    reason = remark(required=True)

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.waive(self.target, values["reason"], actor=self.actor)
        return f"Waived {self.stage}"


class Release(Act):
    explanation = (
        "It makes the calls and delivers the intents that it has withheld, and withholds no more. So do the "
        "instances that it has called. First settle or acknowledge whatever was done after the backup."
    )
    submit = "Release"
    destructive = True
    reason = remark(required=True)

    def prepare(self) -> None:
        self.title = f"Release {self.instance.id}?"

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.release(values["reason"], self.actor)
        return f"Released {self.instance.id}"


class OnAttempt(Act):
    preview = "interlock_monitor/instance/subject.html"

    def prepare(self) -> None:
        with every_digit():
            self.subject = self.instance.attempt(self.given.get("attempt", ""))
        self.name = self.read(lambda run: freshness.name(run, run.attempts[self.subject.number]))
        self.submit = self.action.capitalize()
        self.title = f"{self.submit} {self.name}"

    def facts(self) -> list[object]:
        return [(self.subject.outcome, self.subject.result, self.subject.error)]


class Revoke(OnAttempt):
    explanation = "It no longer counts as evidence, and neither does what was built on it. Nothing is undone."
    destructive = True
    reason = remark(required=True)

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.revoke(self.subject.id, values["reason"], actor=self.actor)
        return f"Revoked {self.name}"


class Settle(OnAttempt):
    explanation = "Look in the other system for what this call did, and record what you found."
    outcome = forms.ChoiceField(
        label="What happened?",
        widget=forms.RadioSelect,
        choices=[
            ("succeeded", "It took effect. The process goes on, and a verifier still has to pass."),
            ("failed", "It did not take effect. The stage may then be retried."),
        ],
    )
    note = remark("How do you know?", required=True)
    result = code("Result", "Optional JSON, for the outputs of a stage that took effect.", rows=2)
    force = forms.BooleanField(label="Settle although the call may still be running", required=False)

    def prepare(self) -> None:
        super().prepare()
        if not self.is_bound:
            del self.fields["force"]  # offered only after a refusal

    def clean_result(self) -> Any:
        return json_in(self.cleaned_data["result"] or "null")

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.settle(self.subject.id, actor=self.actor, **values)
        return f"Settled {self.name} as {values['outcome']}"
