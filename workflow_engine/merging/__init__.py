"""Three-way merges of process and decision files, element by element."""

from workflow_engine.merging.outcome import Clash, Merge, Side

__all__ = ["Clash", "Merge", "Side"]
