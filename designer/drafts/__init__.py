"""Drafts of processes and of decisions. `repository` has the logic, and the other modules what differs."""
