"""What a merge returns, whatever the file's format."""

from dataclasses import dataclass
from typing import Literal

Side = Literal["ours", "theirs"]


@dataclass(frozen=True)
class Clash:
    """One thing that both sides changed, each in its own way."""

    id: str
    """A digest of the place and both values, so that an answer never applies to other values."""
    element: str | None
    """The XML id of the element to show."""
    subject: str
    ours: str | None
    """Our value in an analyst's words, or None if we removed it."""
    theirs: str | None


@dataclass(frozen=True)
class Merge:
    text: str
    clashes: tuple[Clash, ...] = ()
    """The clashes that had no choice. The text has the default side's value for each."""
