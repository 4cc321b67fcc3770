"""Work across the whole database: batches, retention, restores and the doctor."""
