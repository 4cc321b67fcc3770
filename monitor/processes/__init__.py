"""Pages for published processes, and for migrating their instances."""
