"""Timers, tokens and migration."""

from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpRequest

from monitor.instances.acts import repeats
from monitor.instances.acts.base import Act, remark
from workflow_engine.access.form_keys import FIELD
from workflow_engine.access.zones import zone_of
from workflow_engine.core.operations import repairs
from workflow_engine.core.state.run import Run
from workflow_engine.definition.graph import Graph
from workflow_engine.errors import WorkflowError
from workflow_engine.queries.instance import cache
from workflow_engine.runtime.operations import public_ids
from workflow_engine.runtime.snapshots import SubscriptionView

MOST_TOKENS = 200
MOST_SCOPES = 10
"""With tokens in more, every target is listed, and the engine's refusal comes on sending."""
Choices = list[tuple[str, str]]


class OnTimer(Act):
    preview = "interlock_monitor/instance/timer.html"

    def prepare(self) -> None:
        asked = self.given.get("timer", "")
        self.timer = self.read(lambda run: SubscriptionView.of(run, public_ids.timer(run, asked)))
        self.timer_name = self.title_of(self.timer.node_id)

    def facts(self) -> list[object]:
        return [self.timer.due]  # a cycle's next firing has the same id


class FireTimer(OnTimer):
    title, submit = "Fire this timer now?", "Fire"
    explanation = "The process goes on as if the time had come."
    reason = remark()

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.fire_timer(self.timer.id, actor=self.actor, **values)
        return "Fired the timer"


class MoveTimer(OnTimer):
    title, submit = "Move this timer", "Move"
    due = forms.CharField(label="Fire at", max_length=100)
    reason = remark()

    def __init__(self, request: HttpRequest, *arguments: Any) -> None:
        super().__init__(request, *arguments)
        self.zone = zone_of(request.COOKIES)
        moment = f"2030-01-31T09:00 ({self.zone}) or …T09:00+01:00"
        self.fields["due"].help_text = f"From now, like 2h or 3d, or a moment, like {moment}."

    def clean_due(self) -> datetime | str:
        """A moment without an offset is in the zone in which the page shows times."""
        text: str = self.cleaned_data["due"]
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return text
        return moment if moment.tzinfo else moment.replace(tzinfo=self.zone)

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.move_timer(self.timer.id, actor=self.actor, **values)
        return "Moved the timer"


def _nodes(graph: Graph) -> Choices:
    return [
        (node.id, node.title if node.title == node.id else f"{node.title} ({node.id})")
        for node in graph.nodes.values()
    ]


def _choose(label: str, choices: Choices, initial: str | None = None) -> forms.ChoiceField:
    gone = {"invalid_choice": "That is no longer a choice. The instance has changed."}
    return forms.ChoiceField(
        label=label, choices=[("", "Choose…"), *choices], initial=initial, error_messages=gone
    )


class TargetSelect(forms.Select):
    """Each option brings its warning along, so that it shows as soon as the option is chosen."""

    def __init__(self, warnings: dict[str, repeats.Repeat], refused: set[str], choices: Any) -> None:
        super().__init__({"data-warns": True}, choices)
        self.warnings, self.refused = warnings, refused

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        option["attrs"]["disabled"] = value in self.refused
        if value in self.warnings:
            option["attrs"]["data-warning"] = self.warnings[value].warning
        return option


class OnTokens(Act):
    tokens: Choices
    repeat: repeats.Repeat | None = None
    placed = 0

    def facts(self) -> list[object]:
        return [self.placed, *(self.tokens if "source" in self.fields else [])]

    def relied_on(self) -> list[object]:
        """Two operators who each mean to repeat an effect once must not repeat it twice."""
        listed = self.tokens if "source" in self.fields else []
        chosen = [choice for choice in listed if choice[0] == self.posted.get("source")]
        return [*chosen, *[self.placed] * bool(self.repeat)]

    def clean(self) -> dict[str, Any] | None:
        unseen = self.repeat and self.repeat.at_once and self.posted.get("warning") != self.repeat.warning
        if unseen and "shown" in self.posted:
            raise forms.ValidationError("Nothing was done yet. Read the warning, and confirm if you mean it.")
        return super().clean()

    def token_field(self) -> forms.ChoiceField:
        here = self.given.get("source") or self.given.get("node")

        found = self.instance.choices("move_token", "source").items()
        choices = self.tokens = [it for it in found if here in (None, it[0].rpartition("@")[0])][:MOST_TOKENS]
        return _choose("Token at", choices, choices[0][0] if len(choices) == 1 else None)

    def target_field(self, label: str) -> forms.ChoiceField:
        graph = self.instance.definition.graph
        targets = [
            choice for choice in _nodes(graph) if repairs.is_reached_by_flows(graph, graph.nodes[choice[0]])
        ]
        field, warnings = (
            _choose(label, targets, self.given.get("target") or self.given.get("node")),
            self.read(self._repeats),
        )
        field.widget = TargetSelect(warnings, refused := self.read(self._refused), field.choices)
        if refused & dict(targets).keys():
            field.help_text = (
                "A grey node cannot take a token now: an outcome at or before it is in doubt, "
                "or its subprocess is not running exactly once."
            )
        self.repeat = warnings.get(self.posted.get("target") or field.initial)
        return field

    def _refused(self, run: Run) -> set[str]:
        """The nodes that none of the listed tokens can move to, or that take no new one."""
        sources = self.tokens if "source" in self.fields else []
        given = [{"source": it} for it, _ in sources] or [{}]
        name = "target" if sources else "node"
        return set(run.graph.nodes) - {
            it
            for g in given
            for it in self.instance.choices(self.action if sources else "add_token", name, **g)
        }

    def _repeats(self, run: Run) -> dict[str, repeats.Repeat]:
        with cache.load(run) as loaded:
            self.placed = loaded.replay.placed
            return repeats.by_node(run, loaded.replay)


class MoveToken(OnTokens):
    title, submit = "Move a token", "Move"
    explanation = "What it waits for is cancelled. It cannot pass a stage whose outcome is in doubt."

    def prepare(self) -> None:
        self.fields["source"] = self.token_field()
        self.fields |= {"target": self.target_field("To"), "reason": remark()}

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.move_token(actor=self.actor, **values)
        return f"Moved the token to {self.title_of(values['target'])}"


class AddToken(OnTokens):
    title, submit = "Add a token", "Add"
    explanation = "The node runs as if a flow had reached it. Its evidence rules still hold."

    def prepare(self) -> None:
        self.fields |= {"target": self.target_field("At"), "reason": remark()}

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.add_token(values["target"], values["reason"], self.actor)
        return f"Added a token at {self.title_of(values['target'])}"


class CancelToken(OnTokens):
    title, submit, destructive = "Cancel a token", "Remove the token", True
    explanation = "Nothing is undone. If it is the last token, the instance completes."

    def prepare(self) -> None:
        self.fields |= {"source": self.token_field(), "reason": remark()}

    def perform(self, values: dict[str, Any]) -> str:
        self.instance.cancel_token(values["source"], values["reason"], self.actor)
        return f"Cancelled the token at {self.title_of(values['source'])}"


class Migrate(Act):
    """Each choice posts the form for a dry run. Only the button migrates."""

    title, submit = "Migrate to another version", "Migrate"
    explanation = "The instance moves whole, or not at all."
    preview = "interlock_monitor/instance/plan.html"

    def prepare(self) -> None:
        now, engine = self.instance.snapshot(), self.instance.engine
        others = [it for it in engine.deployments(now.definition_id) if it.number != now.definition_version]
        if not others:
            raise WorkflowError(f"'{now.definition_id}' has no other version. Publish one in the designer.")
        target = next((it for it in others if str(it.number) == self.posted.get("version")), others[0])
        again = {"hx-post": self.url, "hx-vals": '{"rehearse": "yes"}', "hx-params": f"not {FIELD}"}
        again |= {"hx-sync": "this:queue last"}
        self.version = target.number
        self.fields["version"] = forms.TypedChoiceField(
            label="To",
            coerce=int,
            choices=[
                (it.number, f"Version {it.number}" + f": {it.note:.60}" * bool(it.note)) for it in others
            ],
            widget=forms.Select(again),
        )
        proposed = engine.propose_mapping(now.definition_id, now.definition_version, target.number)
        lost = [node_id for node_id, counterpart in proposed.items() if counterpart != node_id]
        self.mapping: dict[str, str | None] = {}
        for node_id in dict.fromkeys([*now.tokens, *lost]):
            name = f"{target.number}:{node_id}"
            self.mapping[node_id] = self.posted.setdefault(name, proposed.get(node_id) or "")
            self.fields[name] = forms.ChoiceField(
                label=f"{self.title_of(node_id)} becomes",
                required=False,
                choices=[("", "Nothing"), *_nodes(target.definition.graph)],
                initial=proposed.get(node_id),
                widget=forms.Select(again),
            )
        self.fields["reason"] = remark()
        try:
            self.obstacles = self.instance.migrate(target.number, self.mapping, dry_run=True).obstacles
        except WorkflowError as error:
            self.obstacles = [str(error)]

    def facts(self) -> list[object]:
        return [(self.version, node_id) for node_id in self.mapping]

    def relied_on(self) -> list[object]:
        """A node that keeps its id needs no second look."""
        changing = [node_id for node_id, counterpart in self.mapping.items() if counterpart != node_id]
        return [] if "rehearse" in self.posted else [(self.version, node_id) for node_id in changing]

    def perform(self, values: dict[str, Any]) -> str | None:
        if "rehearse" in self.posted or self.obstacles:
            return None
        self.instance.migrate(values["version"], self.mapping, reason=values["reason"], actor=self.actor)
        return f"Migrated to version {values['version']}"
