"""Pages for batches, which carry out one act on many instances."""
