"""The built-in functions. Importing a module registers its functions."""

from workflow_engine.feel.functions import BUILT_INS
from workflow_engine.feel.library import lists

__all__ = ["BUILT_INS", "lists"]
