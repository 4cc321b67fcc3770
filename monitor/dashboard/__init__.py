"""The monitor's first page."""
