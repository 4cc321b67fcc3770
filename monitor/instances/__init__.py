"""One instance, the list of them, and those that need attention."""
