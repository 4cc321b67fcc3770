"""The names that an account has had. Exclusions go by name, and must outlast a renaming."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from workflow_engine.core.user_tasks.names import fold
from workflow_engine.store.chunks import in_chunks
from workflow_engine.store.models import KnownName


def names_of(user: Any) -> set[str]:
    """Returns the folded names under which the user is excluded from a task."""
    return names_of_each([user])[0]


def names_of_each(users: Iterable[Any]) -> list[set[str]]:
    names = {str(user.pk): {fold(user.get_username())} for user in users}
    for account, name in _known(names):
        names[account].add(name)
    return list(names.values())


def remember(keys: Mapping[Any, Any]) -> None:
    """`keys` has the primary key of each name's account."""
    pairs = {(str(key), fold(str(name))) for name, key in keys.items()}
    if new := pairs - _known(account for account, _ in pairs):
        KnownName.objects.bulk_create(KnownName(account=account, name=name) for account, name in sorted(new))


def record_renaming(
    sender: Any, instance: Any, raw: bool, using: str, update_fields: Collection[str] | None, **kwargs: Any
) -> None:
    """Runs before a user is saved. The old name may be in a variable that an `exclude` has yet to read."""
    field = sender.USERNAME_FIELD
    if raw or instance._state.adding or (update_fields is not None and field not in update_fields):
        return
    stored = sender._base_manager.using(using).filter(pk=instance.pk).values_list(field, flat=True)
    remember({name: instance.pk for name in stored if name != instance.get_username()})


def _known(accounts: Iterable[str]) -> set[tuple[str, str]]:
    found: set[tuple[str, str]] = set()
    for some in in_chunks(accounts):
        found.update(KnownName.objects.filter(account__in=some).values_list("account", "name"))
    return found
