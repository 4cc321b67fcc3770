from django.apps import AppConfig


class DesignerConfig(AppConfig):
    name = "designer"
    label = "interlock_designer"
    verbose_name = "Interlock designer"
    default_auto_field = "django.db.models.BigAutoField"
