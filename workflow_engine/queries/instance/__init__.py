"""Questions about one instance."""
