from django.apps import AppConfig


class MonitorConfig(AppConfig):
    name = "monitor"
    label = "interlock_monitor"
    verbose_name = "Interlock monitor"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from monitor.statistics.fold import BackgroundFold, fold_late_rows
        from workflow_engine import WorkflowEngine
        from workflow_engine.runtime.maintenance import restores

        WorkflowEngine.durable().context.chores.append(BackgroundFold())
        restores.before_new_epoch.append(fold_late_rows)
