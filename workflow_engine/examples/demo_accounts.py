"""The accounts with which a visitor tries the purchase example. Each has only the role participant."""

from django.db import transaction

from workflow_engine.access.administration import Administration
from workflow_engine.examples.demo_instances import ACTOR, DEPUTY, EMPLOYEE, FINANCE, MANAGER
from workflow_engine.users.roles import Role

GROUPS = {
    EMPLOYEE: ["staff"],
    MANAGER: ["staff", "managers", "finance"],  # in both groups, and still cannot approve an order twice
    FINANCE: ["staff", "finance"],
    DEPUTY: ["staff"],
}


@transaction.atomic
def create() -> str | None:
    """Creates those that are missing, and returns the password that they share. Others are left alone."""
    administration, password = Administration(ACTOR, "The demo's accounts"), None
    for name, groups in GROUPS.items():
        user, created = administration.find_or_create_user(name)
        if created:
            administration.grant(user, Role.PARTICIPANT)
            administration.set_groups(user, groups)
            password = administration.reset_password(user, password)
    return password
