"""Django signals."""
