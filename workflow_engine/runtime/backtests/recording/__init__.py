"""Reads the stored past of a family, and finds the inputs that each of its instances had."""
