"""The templates that a new process or decision can start from."""

from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable

from workflow_engine.definition import ProcessDefinition


@dataclass(frozen=True)
class Starter:
    title: str
    summary: str
    file: Traversable

    def definition(self) -> ProcessDefinition:
        return ProcessDefinition.from_source(self.file.read_bytes())


_OWN, _EXAMPLES = files(__name__), files("workflow_engine") / "examples"

DECISION_STARTER = _OWN / "decision.yaml"
STARTERS = {
    "blank": Starter("Blank", "A start event, and room to draw.", _OWN / "blank.yaml"),
    "approval": Starter("Approval", "A person decides, and is reminded.", _OWN / "approval.yaml"),
    "order": Starter("Order fulfilment", "A decision, a payment and a deadline.", _EXAMPLES / "order.yaml"),
    "record-update": Starter(
        "Proven change", "Write, verify, and only then tell.", _EXAMPLES / "record-update.yaml"
    ),
    "trip": Starter("All or nothing", "Bookings that are undone if one fails.", _EXAMPLES / "trip.yaml"),
}
