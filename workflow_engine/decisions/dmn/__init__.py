"""Decisions as DMN XML."""
