from django.apps import AppConfig


class MonitorConfig(AppConfig):
    name = "monitor"
    label = "interlock_monitor"
    verbose_name = "Interlock monitor"
    default_auto_field = "django.db.models.BigAutoField"
