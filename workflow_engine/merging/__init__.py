"""Three-way merges of process and decision files, element by element."""

from workflow_engine.merging.outcome import Clash, Merge, Side
from workflow_engine.merging.xml.merge import merge_xml

__all__ = ["Clash", "Merge", "Side", "merge_xml"]
