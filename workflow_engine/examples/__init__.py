"""A few processes, their handlers, and the demo that keeps them running."""
