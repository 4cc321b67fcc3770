from django.apps import AppConfig


class MonitorConfig(AppConfig):
    name = "monitor"
    label = "interlock_monitor"
    verbose_name = "Interlock monitor"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from monitor.statistics.fold import fold_late_rows, step
        from workflow_engine import WorkflowEngine
        from workflow_engine.access.drafts import Sweeper
        from workflow_engine.runtime.workers.resting import Resting

        extensions = WorkflowEngine.durable().extensions
        extensions.add_background_task(Resting(step))
        extensions.add_background_task(Sweeper())
        extensions.add_feed_reader(fold_late_rows)
