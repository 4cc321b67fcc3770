from django.apps import AppConfig


class DesignerConfig(AppConfig):
    name = "designer"
    label = "interlock_designer"
    verbose_name = "Interlock designer"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from designer.threads.notices import mail_item
        from workflow_engine.notifications.kinds import Kind
        from workflow_engine.notifications.wording import WORDINGS

        WORDINGS[Kind.DRAFT_MENTION] = mail_item
