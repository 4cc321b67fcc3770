"""Definitions as BPMN 2.0 XML."""
