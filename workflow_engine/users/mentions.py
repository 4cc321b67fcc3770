"""The text of a comment, on an instance or on a draft: its limits, and whom it mentions."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from workflow_engine.errors import InvalidInput
from workflow_engine.runtime.arguments import is_storable

MAX_LENGTH = 5_000
MAX_MENTIONS = 20
OFFERED = 8
_START = r"(?<![\w@])@"
_END = r"(?![\w@+]|[.-]+\w)"
"""A name may hold these signs, so @ann is not mentioned by @ann.lee, but is by "Ask @ann."."""


class Readers:
    """Those of the candidates who may see a thread. Neither is looked at before a name is asked for."""

    def __init__(self, candidates: Iterable[Any], may_see: Callable[[Any], bool]) -> None:
        self._candidates, self._may_see = candidates, may_see

    @cached_property
    def _by_name(self) -> dict[str, Any]:
        return {str(user.get_username()): user for user in self._candidates}

    def offered(self, typed: str) -> list[dict[str, str]]:
        """Returns what the browser offers to complete a mention."""
        return [{"name": it.get_username(), "fullName": _full_name(it)} for it in self._matching(typed)]

    def _matching(self, typed: str) -> list[Any]:
        """Returns the first few whose name holds the text, those whose name begins with it first."""
        typed = typed.casefold()
        found = [it for name, it in self._by_name.items() if typed in f"{name} {_full_name(it)}".casefold()]
        found.sort(key=lambda it: not str(it.get_username()).casefold().startswith(typed))
        return list(islice(filter(self._may_see, found), OFFERED))

    def mentioned_in(self, text: str) -> tuple[list[Any], list[str]]:
        """Returns the readers that a text mentions, and the other names that it has after an @."""
        if "@" not in text:
            return [], []
        users: dict[str, Any] = {}
        unknown: list[str] = []
        for written, name in split(text, self._by_name):
            if name is None:
                unknown += re.findall(rf"{_START}(\w(?:[\w.@+-]*\w)?)", written)
            elif self._may_see(self._by_name[name]):
                users[name] = self._by_name[name]
            else:
                unknown.append(written[1:])
        if len(users) > MAX_MENTIONS:
            raise InvalidInput(f"A comment mentions at most {MAX_MENTIONS} people.")
        return list(users.values()), list(dict.fromkeys(unknown))


def checked(text: str) -> str:
    """Returns the text of a comment as it is stored."""
    if not isinstance(text, str) or not (text := text.replace("\r\n", "\n").strip()):
        raise InvalidInput("Write something first.")
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"A comment has at most {MAX_LENGTH:,} characters, and this has {len(text):,}.")
    if not is_storable(text):
        raise InvalidInput("A comment cannot hold a NUL character or half a surrogate pair.")
    return text


def _full_name(user: Any) -> str:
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
