"""Dialogs for timers and tokens."""

from typing import Any

from django import forms

from monitor.instances.acts import fields
from monitor.instances.acts.base import ActDialog
from workflow_engine.queries import acts
from workflow_engine.runtime.acts import kinds
from workflow_engine.runtime.inspection.repeated_effects import Repeat
from workflow_engine.runtime.instance import choices

MOST_TOKENS = 200


class TimerDialog(ActDialog):
    preview = "interlock_monitor/instance/timer.html"

    def prepare(self) -> None:
        self.timer = acts.timer(self.user, self.instance.id, self.chosen.get("timer", ""))
        self.timer_name = self.title_of(self.timer.node_id)
        super().prepare()

    def facts(self) -> list[object]:
        return [self.timer.due]  # a cycle's next firing has the same id


class FireTimerDialog(TimerDialog):
    title = "Fire this timer now?"


class MoveTimerDialog(TimerDialog):
    title, submit = "Move this timer", "Move"


class TargetSelect(forms.Select):
    """Each option brings its warning along, so that it shows as soon as the option is chosen."""

    def __init__(self, warnings: dict[str, Repeat], refused: set[str], choices: Any) -> None:
        super().__init__({"data-warns": True}, choices)
        self.warnings, self.refused = warnings, refused

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        option["attrs"]["disabled"] = value in self.refused
        if value in self.warnings:
            option["attrs"]["data-warning"] = self.warnings[value].warning
        return option


class TokenDialog(ActDialog):
    """The button's URL narrows the tokens to those at a node, or suggests the target."""

    repeat: Repeat | None = None
    placed = 0
    html_name_of_node = "target"

    def prepare(self) -> None:
        self.chosen, self.title = {}, self.act.label
        self.tokens: list[kinds.Choice] = []
        super().prepare()

    def add_prefix(self, field_name: str) -> str:
        """In the HTML, a token is always `source` and a node `target`."""
        return self.html_name_of_node if field_name == "node" else field_name

    def field_for(self, argument: kinds.Argument) -> forms.Field | None:
        if isinstance(argument, kinds.Destination):
            return self._target_field(argument)
        if isinstance(argument, kinds.Token):
            return self._token_field(argument) if argument.required else None
        return super().field_for(argument)

    def _token_field(self, argument: kinds.Token) -> forms.ChoiceField:
        here, tokens = self.given.get(argument.name), choices(self.instance, self.action, argument.name)
        self.tokens = [it for it in tokens.items() if here in (None, it[0].rpartition("@")[0])][:MOST_TOKENS]
        only = self.tokens[0][0] if len(self.tokens) == 1 else None
        return fields.choice(argument.caption, self.tokens, initial=only)

    def _target_field(self, argument: kinds.Destination) -> forms.ChoiceField:
        targets = acts.token_targets(self.user, self.instance.id, [id_ for id_, _ in self.tokens])
        field = fields.choice(argument.caption, targets.nodes, initial=self.given.get(argument.name))
        field.widget = TargetSelect(targets.repeats, targets.refused, field.choices)
        if targets.refused:
            field.help_text = (
                "A grey node cannot take a token now: an outcome at or before it is in doubt, "
                "or its subprocess is not running exactly once."
            )
        self.placed = targets.placed
        self.repeat = targets.repeats.get(self.posted.get("target") or field.initial)
        return field

    def facts(self) -> list[object]:
        return [self.placed, *self.tokens]

    def relied_on(self) -> list[object]:
        """Two operators who each mean to repeat an effect once must not repeat it twice."""
        chosen = [choice for choice in self.tokens if choice[0] == self.posted.get("source")]
        return [*chosen, *[self.placed] * bool(self.repeat)]

    def clean(self) -> dict[str, Any] | None:
        unseen = self.repeat and self.repeat.at_once and self.posted.get("warning") != self.repeat.warning
        if unseen and "shown" in self.posted:
            raise forms.ValidationError("Nothing was done yet. Read the warning, and confirm if you mean it.")
        return super().clean()


class CancelTokenDialog(TokenDialog):
    submit, html_name_of_node = "Remove the token", "source"
