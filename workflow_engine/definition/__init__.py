"""Process definitions: the model, its two file formats and its rules. No Django, clock or randomness."""

from workflow_engine.definition.process_definition import ProcessDefinition, merge_into_bpmn

__all__ = ["ProcessDefinition", "merge_into_bpmn"]
