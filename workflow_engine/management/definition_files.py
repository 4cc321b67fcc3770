"""Reads the files that git hands to `merge` and `diff`. They have no telling names, and may be anything."""

from workflow_engine.decisions import DecisionDefinition, read_definition
from workflow_engine.decisions.yaml.reader import is_decision
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.reading import decode, is_xml, refusal
from workflow_engine.definition.yaml.tree import Item, parse_documents

Definition = ProcessDefinition | DecisionDefinition


def definition_in(data: bytes) -> Definition | None:
    """Returns None for an empty file. Raises `DefinitionError` for other YAML, such as a scenario."""
    text = decode(data)
    if not text.strip():
        return None
    if not is_xml(text) and not any(map(_defines, parse_documents(text))):
        message = (
            "This is neither a process, which has 'nodes', nor a decision, which has 'id' and 'outputs'."
        )
        raise refusal("not_a_definition", message)
    return read_definition(text)


def _defines(document: Item) -> bool:
    keys = document.value if isinstance(document.value, dict) else {}
    if "nodes" in keys:
        return "id" in keys or "edges" in keys
    return "id" in keys and (
        is_decision(document) or keys.keys() <= {"id", "name", "description", "variables"}
    )
