"""Edits the YAML of processes and decisions as text, so that it stays as its authors wrote it."""

from workflow_engine.yaml_text.rewriting import rewrite

__all__ = ["rewrite"]
