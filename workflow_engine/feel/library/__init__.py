"""The built-in functions. Importing a module registers its functions."""

from workflow_engine.feel.functions import BUILT_INS
from workflow_engine.feel.library import (
    contexts,
    dates,
    lists,
    numbers,
    patterns,
    people,
    ranges,
    strings,
    working_time,
)

__all__ = [
    "BUILT_INS",
    "contexts",
    "dates",
    "lists",
    "numbers",
    "patterns",
    "people",
    "ranges",
    "strings",
    "working_time",
]
