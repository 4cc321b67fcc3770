from pathlib import Path
from typing import Any

from django.apps import AppConfig, apps
from django.contrib.auth import get_user_model, user_logged_in
from django.db import connections
from django.db.models.signals import post_migrate, pre_save

from workflow_engine.users.roles import Role

_PACKAGE = Path(__file__).resolve().parent.parent
_BUNDLED_ASSETS = _PACKAGE / "_assets"


class AccessConfig(AppConfig):
    name = "workflow_engine.access"
    label = "interlock_access"
    verbose_name = "Interlock access"
    default_auto_field = "django.db.models.BigAutoField"
    # Django looks for an app's templates/ and static/ here, so a host project needs no setting for them.
    path = str(_BUNDLED_ASSETS if _BUNDLED_ASSETS.is_dir() else _PACKAGE.parent)

    def ready(self) -> None:
        from workflow_engine.access import sessions
        from workflow_engine.notifications import wiring
        from workflow_engine.queries import files
        from workflow_engine.runtime.engine import WorkflowEngine
        from workflow_engine.users import known_names
        from workflow_engine.users.directory import Directory
        from workflow_engine.users.lookup import can_deactivate

        WorkflowEngine.durable().extensions.use_accounts(Directory)
        WorkflowEngine.durable().extensions.use_file_rule(files.may_pass_on)
        wiring.connect()
        post_migrate.connect(_create_groups, sender=self)
        user_logged_in.connect(sessions.record_sign_in)
        for model in apps.get_models():
            if issubclass(model, get_user_model()):  # an admin site may save a proxy
                pre_save.connect(known_names.record_renaming, sender=model)
                if can_deactivate():
                    pre_save.connect(sessions.record_deactivation, sender=model)


def _create_groups(using: str, **kwargs: Any) -> None:
    """Creates the roles' groups, so that a host's admin site offers them before anyone has one."""
    from django.contrib.auth.models import Group

    if Group._meta.db_table in connections[using].introspection.table_names():
        Group.objects.using(using).bulk_create([Group(name=role) for role in Role], ignore_conflicts=True)
