"""Converts between YAML and BPMN or DMN with the comments, and says what the other format cannot hold."""

from workflow_engine.conversion.converting import Conversion, convert

__all__ = ["Conversion", "convert"]
