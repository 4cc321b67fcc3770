"""The pages on which admins define calendars."""
