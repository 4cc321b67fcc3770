"""Definitions as YAML."""
