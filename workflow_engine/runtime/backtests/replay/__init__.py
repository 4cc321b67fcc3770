"""Plays a recording's inputs on the core, in memory. Start at `replaying.py`."""
