"""The names that an account has had. Exclusions go by name, and must outlast a renaming."""

from typing import Any

from workflow_engine.core.user_tasks.names import fold
from workflow_engine.store.models import KnownName


def names_of(user: Any) -> set[str]:
    """Returns the folded names under which the user is excluded from a task."""
    earlier = KnownName.objects.filter(account=str(user.pk)).values_list("name", flat=True)
    return {fold(user.get_username()), *earlier}
