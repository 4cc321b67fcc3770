"""Who may do what: guards, API tokens, sign-in, and the layout that every page shares."""

from workflow_engine.users.roles import Capability, Role, can

__all__ = ["Capability", "Role", "can"]
