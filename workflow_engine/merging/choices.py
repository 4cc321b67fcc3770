"""Answers each clash of a merge from the caller's choices, and keeps those that have none."""

from collections.abc import Mapping
from hashlib import sha256

from workflow_engine.merging.outcome import Clash, Side

OTHER: dict[Side, Side] = {"ours": "theirs", "theirs": "ours"}


class Choices:
    def __init__(self, given: Mapping[str, Side], default: Side) -> None:
        for side in (default, *given.values()):
            if side not in OTHER:
                raise ValueError(f"A choice is 'ours' or 'theirs', not {side!r}.")
        self.given = given
        self.default = default
        self.open: dict[str, Clash] = {}

    def ask(
        self,
        place: object,
        element: str | None,
        subject: str,
        shown: tuple[str | None, str | None],
        values: tuple[object, object] | None = None,
        first: Side = "ours",
    ) -> Side:
        """The side that wins. Each pair starts with the value of `first`.

        `values` is needed where `shown` leaves something out. Its `repr` and that of `place` make the id.
        """
        step = 1 if first == "ours" else -1
        id_ = sha256(repr((place, (values or shown)[::step])).encode()).hexdigest()[:16]
        if id_ not in self.given:
            self.open[id_] = Clash(id_, element, subject, *shown[::step])
        return self.given.get(id_, self.default)
