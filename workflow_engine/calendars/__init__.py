"""Working time: the calendars that say when people work, and counting in them. There is no I/O here."""

from workflow_engine.calendars.calendar import Calendar

__all__ = ["Calendar"]
