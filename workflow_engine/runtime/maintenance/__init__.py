"""Work across the whole database: searches, batches, retention and the doctor."""
