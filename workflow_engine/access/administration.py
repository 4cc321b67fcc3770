"""Changes users, roles and tokens for pages and commands, and records each change in the audit log."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import make_password
from django.db import transaction

from workflow_engine.access import accounts, tokens
from workflow_engine.runtime import arguments
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.maintenance import assignments
from workflow_engine.users import roles
from workflow_engine.users.roles import Role

REVIEWED_AT_ONCE = 50
"""After an account changes, the request reviews this many instances' tasks. A worker does the rest."""
_AFFECT_TASKS = ("user.activated", "user.deactivated", "user.roles_changed", "user.groups_changed")


class Administration:
    """Makes changes in the name of one actor. A call that changes nothing is not recorded."""

    def __init__(self, actor: object, reason: str | None = None) -> None:
        self._actor, self._reason = arguments.actor(actor), arguments.remark(reason, "A reason") or ""

    @transaction.atomic
    def find_or_create_user(self, name: str) -> tuple[Any, bool]:
        """Returns the user and whether it was created. A new user has no password."""
        model: Any = get_user_model()
        named = {model.USERNAME_FIELD: accounts.clean_username(name)}
        user, created = model._default_manager.get_or_create({"password": make_password(None)}, **named)
        if created:
            self.record("user.created", user)
        return user, created

    @transaction.atomic
    def set_active(self, user: Any, active: bool) -> None:
        if user.is_active != active:
            user.is_active = active
            user.save()
            self.record("user.activated" if active else "user.deactivated", user)

    @transaction.atomic
    def set_email(self, user: Any, address: str) -> None:
        if user.email != address:
            user.email = address
            user.save(update_fields=["email"])
            self.record("user.email_changed", user)

    @transaction.atomic
    def reset_password(self, user: Any, password: str | None = None) -> str:
        self.record("user.password_reset", user)
        return accounts.reset_password(user, password)

    def grant(self, user: Any, *wanted: Role | str) -> None:
        with self._membership("user.roles_changed", user):
            roles.grant(user, *wanted)

    def set_roles(self, user: Any, wanted: Iterable[Role | str]) -> None:
        with self._membership("user.roles_changed", user):
            roles.set_roles(user, wanted)

    def set_groups(self, user: Any, names: Iterable[str]) -> None:
        with self._membership("user.groups_changed", user):
            roles.set_groups(user, names)

    @transaction.atomic
    def issue_token(self, user: Any, name: str = "") -> str:
        secret = tokens.issue_token(user, name)
        self.record("user.token_issued", user, token=name)
        return secret

    @transaction.atomic
    def revoke_token(self, user: Any, token_id: int) -> None:
        token = user.interlock_tokens.filter(pk=token_id).first()
        if token and token.delete()[0]:
            self.record("user.token_revoked", user, token=token.name)

    def record(self, action: str, user: Any, **details: Any) -> None:
        context = WorkflowEngine.durable().context
        subject = str(user.get_username())
        context.store.audit(context.now(), self._actor, action, subject, self._reason, details or None)
        if action in _AFFECT_TASKS:
            context.store.after_commit(partial(assignments.review, context, REVIEWED_AT_ONCE))

    @contextmanager
    def _membership(self, action: str, user: Any) -> Iterator[None]:
        with transaction.atomic():
            before = set(user.groups.values_list("name", flat=True))
            yield
            after = set(user.groups.values_list("name", flat=True))
            if after != before:
                self.record(action, user, added=sorted(after - before), removed=sorted(before - after))
