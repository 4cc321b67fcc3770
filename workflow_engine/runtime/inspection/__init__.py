"""Answers to questions about one instance. Nothing here changes it."""
