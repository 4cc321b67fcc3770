"""The designer's pages, and the calls that its editor makes."""
