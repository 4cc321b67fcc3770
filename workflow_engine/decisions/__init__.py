"""Decision tables: the model, its two file formats, its checks and its evaluation. No Django or clock."""

from workflow_engine.decisions.decision_definition import DecisionDefinition
from workflow_engine.decisions.results import DecisionResult, MatchedRule
from workflow_engine.decisions.sources import read_definition

__all__ = ["DecisionDefinition", "DecisionResult", "MatchedRule", "read_definition"]
