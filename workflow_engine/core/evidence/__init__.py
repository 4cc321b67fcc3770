"""Attempts, what they prove, and what must wait until they prove it."""
