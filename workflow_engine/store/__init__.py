"""Where state lives: in memory, or in the Django database. Both implement the protocols of `base`."""
