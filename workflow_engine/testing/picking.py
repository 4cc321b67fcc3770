"""Finds the task, call or attempt that a step's `item` and `nth` mean, where an element has several."""

from collections.abc import Sequence

from workflow_engine.errors import WorkflowError
from workflow_engine.testing.inspector import Work

Item = int | Sequence[int] | None


def narrowed(found: list[Work], what: str, item: Item, nth: int | None) -> list[Work]:
    """`what` describes those `found`, as in "open task at 'approve'"."""
    if item:
        wanted = (item,) if isinstance(item, int) else tuple(item)
        others = ", ".join(dict.fromkeys(_text(it.item) for it in found if it.item)) or "none"
        found, what = [it for it in found if it.item == wanted], f"{what} for item {_text(wanted)}"
        if not found:
            raise WorkflowError(f"There is no {what}. Items that have one: {others}.")
    if nth and not 0 < nth <= len(found):
        raise WorkflowError(f"There is no {what} with 'nth' {nth}. The number of them is {len(found)}.")
    return [found[nth - 1]] if nth else found


def keys_for(meant: Work, found: list[Work]) -> dict[str, Item]:
    """The `item` and `nth` with which a step is for one of those `found`."""
    if len(found) == 1 and not meant.item:
        return {}
    keys: dict[str, Item] = {}
    if meant.item:
        keys["item"] = meant.item[0] if len(meant.item) == 1 else list(meant.item)
        found = [it for it in found if it.item == meant.item]
    return keys | ({"nth": found.index(meant) + 1} if len(found) > 1 else {})


def _text(item: tuple[int, ...]) -> str:
    return str(item[0] if len(item) == 1 else list(item))
