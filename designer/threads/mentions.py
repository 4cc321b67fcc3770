"""Who can be mentioned on a draft, and whom a text mentions."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from designer.drafts.repository import Drafts
from designer.models import BaseDraft
from workflow_engine.access import Capability
from workflow_engine.queries import visibility
from workflow_engine.users.directory import users_who_can

OFFERED = 8
_START = r"(?<![\w@])@"
_END = r"(?![\w@+]|[.-]+\w)"
"""A name may hold these signs, so @ann is not mentioned by @ann.lee, but is by "Ask @ann."."""


class Readers:
    """The users who may see a draft."""

    def __init__(self, repository: type[Drafts], draft: BaseDraft) -> None:
        self._repository, self._draft = repository, draft

    @cached_property
    def _viewers(self) -> dict[str, Any]:
        return {str(user.get_username()): user for user in users_who_can(Capability.VIEW)}

    def _may_see(self, user: Any) -> bool:
        sees_all = visibility.visible_processes(user) is None
        return sees_all or self._repository(user).all().filter(pk=self._draft.pk).exists()

    def are_all_viewers(self) -> bool:
        return all(map(self._may_see, self._viewers.values()))

    def matching(self, typed: str) -> list[Any]:
        """Returns the first few whose name holds the text, those whose name begins with it first."""
        typed = typed.casefold()
        found = [it for name, it in self._viewers.items() if typed in f"{name} {full_name(it)}".casefold()]
        found.sort(key=lambda it: not str(it.get_username()).casefold().startswith(typed))
        return list(islice(filter(self._may_see, found), OFFERED))

    def mentioned_in(self, text: str) -> tuple[list[Any], list[str]]:
        """Returns the readers that a text mentions, and the other names that it has after an @."""
        if "@" not in text:
            return [], []
        users: dict[str, Any] = {}
        unknown: list[str] = []
        for written, name in split(text, self._viewers):
            if name is None:
                unknown += re.findall(rf"{_START}(\w(?:[\w.@+-]*\w)?)", written)
            elif self._may_see(self._viewers[name]):
                users[name] = self._viewers[name]
            else:
                unknown.append(written[1:])
        return list(users.values()), list(dict.fromkeys(unknown))


def full_name(user: Any) -> str:
    return str(user.get_full_name()) if hasattr(user, "get_full_name") else ""


def split(text: str, names: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    """Yields the parts of a text, each with the name that it mentions, or None. Case is ignored."""
    folded = text.lower()
    present = sorted((name for name in names if f"@{name.lower()}" in folded), key=len, reverse=True)
    position = 0
    if present:
        for match in re.finditer(f"{_START}({'|'.join(map(re.escape, present))}){_END}", text, re.IGNORECASE):
            spellings = [name for name in present if name.lower() == match[1].lower()]
            if match[1] in spellings or len(spellings) == 1:
                yield text[position : match.start()], None
                yield match[0], match[1] if match[1] in spellings else spellings[0]
                position = match.end()
    yield text[position:], None
