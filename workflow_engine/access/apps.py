from pathlib import Path

from django.apps import AppConfig

_PACKAGE = Path(__file__).resolve().parent.parent
_PACKED = _PACKAGE / "_assets"


class AccessConfig(AppConfig):
    name = "workflow_engine.access"
    label = "interlock_access"
    verbose_name = "Interlock access"
    default_auto_field = "django.db.models.BigAutoField"
    # Django looks for an app's templates/ and static/ here, so a host project needs no setting for them.
    path = str(_PACKED if _PACKED.is_dir() else _PACKAGE.parent)
