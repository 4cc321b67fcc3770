"""Reads a file that may hold processes or decisions."""

from workflow_engine.decisions.decision_definition import DecisionDefinition
from workflow_engine.decisions.dmn.document import is_dmn
from workflow_engine.decisions.yaml.reader import is_decision
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.reading import decode, is_xml
from workflow_engine.definition.yaml.tree import parse_documents


def read_definition(source: str | bytes) -> ProcessDefinition | DecisionDefinition:
    """Tells a process from a decision by the text alone. Raises only for what cannot be read at all."""
    text = decode(source)
    decides = is_dmn(text) if is_xml(text) else any(map(is_decision, parse_documents(text)))
    return DecisionDefinition.from_source(text) if decides else ProcessDefinition.from_source(text)
