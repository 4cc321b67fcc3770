"""Finds where an instance and its replay part, and says so in words. Start at `differences.py`."""
