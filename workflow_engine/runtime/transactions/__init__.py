"""The transaction in which an instance is read or changed, and its limits."""
