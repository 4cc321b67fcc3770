"""Who may do what: roles, API tokens, sign-in, and the layout that every page shares."""

from workflow_engine.access.roles import Capability, Role, can

__all__ = ["Capability", "Role", "can"]
