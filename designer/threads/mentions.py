"""Who can be mentioned on a draft."""

from functools import partial
from typing import Any

from designer.drafts.repository import Drafts
from workflow_engine.access import Capability, can
from workflow_engine.queries import visibility
from workflow_engine.users.lookup import users_who_can
from workflow_engine.users.mentions import Readers


def readers(repository: type[Drafts], pk: int) -> Readers:
    return Readers(users_who_can(Capability.VIEW), partial(may_see, repository, pk))


def may_see(repository: type[Drafts], pk: int, user: Any) -> bool:
    if not can(user, Capability.VIEW):
        return False
    return visibility.visible_processes(user) is None or repository(user).all().filter(pk=pk).exists()
