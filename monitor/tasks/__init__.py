"""The task inbox, and the form that starts a process."""
