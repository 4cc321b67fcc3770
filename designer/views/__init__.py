"""The designer's pages, and the endpoints that its editors call."""
