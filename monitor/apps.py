from django.apps import AppConfig


class MonitorConfig(AppConfig):
    name = "monitor"
    label = "interlock_monitor"
    verbose_name = "Interlock monitor"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from monitor.tallies.fold import Chore
        from workflow_engine import WorkflowEngine

        WorkflowEngine.durable().kernel.chores.append(Chore())
