"""Finds due work, calls handlers, and records their results."""
