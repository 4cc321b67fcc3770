"""Finds the definitions among a command's files. Those from a folder, or from git, may be anything."""

from collections.abc import Iterable
from pathlib import Path

from workflow_engine.decisions import DecisionDefinition, read_definition
from workflow_engine.decisions.sources import defines, may_define
from workflow_engine.definition import ProcessDefinition
from workflow_engine.definition.folders import XML_ENDINGS, YAML_ENDINGS, files_in
from workflow_engine.definition.form_files import is_form
from workflow_engine.definition.reading import decode, is_xml, read_file, refusal
from workflow_engine.definition.yaml.tree import parse_documents

Definition = ProcessDefinition | DecisionDefinition


def definition_in(data: str | bytes) -> Definition | None:
    """Returns None for an empty file. Raises `DefinitionError` for other YAML, such as a scenario."""
    text = decode(data)
    if not text.strip():
        return None
    if not is_xml(text) and not any(map(defines, parse_documents(text))):
        message = (
            "This is neither a process, which has 'nodes', nor a decision, which has 'id' and 'outputs'."
        )
        raise refusal("not_a_definition", message)
    return read_definition(text)


def expand(paths: Iterable[str]) -> tuple[list[str], list[str]]:
    """Returns the paths of the models and of the forms. A folder stands for those in it, if it has any."""
    found = []
    for path in paths:
        inside = [str(it) for it in files_in(Path(path)) if is_form(it) or _is_model(it)]
        found += inside or [path]
    return [path for path in found if not is_form(path)], list(filter(is_form, found))


def _is_model(path: Path) -> bool:
    name = path.name.lower()
    return name.endswith(XML_ENDINGS) or (name.endswith(YAML_ENDINGS) and may_define(read_file(path)))
