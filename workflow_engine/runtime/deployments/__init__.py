"""Published processes and decisions, and their versions."""
