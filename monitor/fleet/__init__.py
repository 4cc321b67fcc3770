"""Pages about all instances together: the dashboard, processes, batches, messages, workers and audit."""
