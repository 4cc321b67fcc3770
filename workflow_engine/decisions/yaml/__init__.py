"""Decisions as YAML."""
