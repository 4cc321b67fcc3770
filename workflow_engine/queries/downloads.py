"""What a query returns for a file that is made while it is sent."""

from collections.abc import Iterator
from typing import NamedTuple


class Download(NamedTuple):
    name: str
    media_type: str
    chunks: Iterator[str]
