"""Three processes, their handlers, and the demo that keeps them running."""
