import json
from collections.abc import Callable, Iterable
from decimal import Decimal
from hashlib import blake2b
from typing import Any, ClassVar, TypeVar

from django import forms
from django.http import HttpRequest

from workflow_engine.access import Capability
from workflow_engine.core.state.run import Run
from workflow_engine.errors import WorkflowError
from workflow_engine.runtime.arguments import MAX_TEXT
from workflow_engine.runtime.engine import ProcessInstance
from workflow_engine.runtime.transactions import reading

T = TypeVar("T")


def remark(label: str = "Reason", *, required: bool = False, kept_in: str = "history") -> forms.CharField:
    return forms.CharField(
        label=label,
        required=required,
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 2}),
        help_text=f"{'' if required else 'Optional. '}It is kept in the {kept_in}, with your name.",
    )


def code(label: str, help_text: str = "", rows: int = 3, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "class": "mono", "spellcheck": "false"})
    return forms.CharField(label=label, required=False, widget=widget, help_text=help_text, **options)


def json_in(text: str) -> Any:
    """With every digit of its numbers."""
    try:
        return json.loads(text, parse_float=Decimal)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise forms.ValidationError(f"This is not JSON: {error.msg}, at {place}.") from None
    except (RecursionError, ValueError):
        raise forms.ValidationError("This is nested too deeply, or has too long a number.") from None


def _digests(facts: Iterable[object]) -> set[str]:
    return {blake2b(repr(fact).encode(), digest_size=6).hexdigest() for fact in facts}


class Act(forms.Form):
    needs: ClassVar[Capability] = Capability.STEER
    preview: ClassVar[str] = ""
    """A template, shown above the fields."""
    title = ""
    explanation = ""
    submit = ""
    destructive = False
    if_changed = (
        "The instance has changed since this was opened, so nothing was done. "
        "Look again, and confirm if you still mean it."
    )

    def __init__(self, request: HttpRequest, action: str, instance: ProcessInstance) -> None:
        self.posted = request.POST.dict()
        super().__init__(self.posted if request.method == "POST" else None, auto_id="act-%s")
        self.action, self.instance, self.url = action, instance, request.get_full_path()
        self.given, self.actor = request.GET, request.user.get_username()
        self.user = request.user
        self.in_dialog = "dialog" in request.POST
        self.prepare()
        self.was_shown = set(self.posted.get("shown", "").split())

    @classmethod
    def capability(cls, action: str, instance: ProcessInstance) -> Capability:
        return cls.needs

    def prepare(self) -> None:
        """Sets the words, and the fields' choices."""

    def read(self, question: Callable[[Run], T]) -> T:
        return reading.read(self.instance.engine.context, self.instance.id, question)

    def facts(self) -> Iterable[object]:
        """What the dialog says of the instance. Its form carries their digests, as `shown`."""
        return ()

    def relied_on(self) -> Iterable[object]:
        """The facts that must have been shown for the posted act to go ahead."""
        return self.facts()

    def shown(self) -> str:
        return " ".join(sorted(self.was_shown | _digests(self.facts())))

    def clean(self) -> dict[str, Any] | None:
        if "shown" in self.posted and not _digests(self.relied_on()) <= self.was_shown:
            self.posted["warned"] = "yes"
            raise forms.ValidationError(self.if_changed)
        return super().clean()

    def asks_first(self) -> bool:
        """Whether a button that acts on a click must show the dialog this time."""
        return False

    def perform(self, values: dict[str, Any]) -> str | None:
        """Returns what to tell the user, or None to show the form again."""
        raise NotImplementedError

    def attempt(self) -> str | None:
        try:
            return self.perform(self.cleaned_data)
        except WorkflowError as error:
            self.add_error(None, str(error))
            return None

    def title_of(self, target: str) -> str:
        """Of a node, or of an activity instance's node."""
        nodes = self.instance.definition.graph.nodes
        node = nodes.get(target) or nodes.get(target.rpartition("@")[0])
        return node.title if node else target or "the instance"
