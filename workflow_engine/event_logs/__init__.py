"""A process's history as an event log for process mining: a trace for each instance, in XES or CSV."""
