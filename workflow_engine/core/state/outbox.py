"""Work that crosses instances. A command locks one instance, so it leaves these for the runtime."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Origin:
    """What a new instance inherits from whatever has brought it about."""

    seed: str | None = None
    fenced: bool = False


@dataclass(frozen=True)
class Notice:
    """A command for another instance; `notices.apply` carries it out under that instance's lock."""

    target: str
    command: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Spawn:
    process: str
    child_id: str
    call: int
    variables: Mapping[str, Any]
    hops: int
    catches_refusal: bool
    items: Sequence[str]
    origin: Origin


@dataclass(frozen=True)
class Message:
    name: str
    key: str | None
    variables: Mapping[str, Any]
    hops: int = 0
    expires_at: datetime | None = None
    origin: Origin = Origin()
    actor: str | None = None
    """Who sent it by hand, if the instance only gives it back."""


@dataclass(frozen=True)
class Signal:
    name: str
    variables: Mapping[str, Any]
    hops: int = 0
    origin: Origin = Origin()


Outgoing = Notice | Spawn | Message | Signal
