"""Three-way merges of process and decision files, element by element."""

from workflow_engine.merging.outcome import Clash, Merge, Side
from workflow_engine.merging.xml.merge import merge_xml
from workflow_engine.merging.xml.reversal import reversal
from workflow_engine.merging.yaml.comments import merge_comments
from workflow_engine.merging.yaml.merge import merge_yaml

__all__ = ["Clash", "Merge", "Side", "merge_comments", "merge_xml", "merge_yaml", "reversal"]
