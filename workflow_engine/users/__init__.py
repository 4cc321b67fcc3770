"""Roles, and which accounts can do tasks. Both the queries and `access` build on this."""
