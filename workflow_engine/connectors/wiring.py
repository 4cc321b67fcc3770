"""Attaches what needs Django to the durable engine, once the apps are loaded."""

from functools import partial
from importlib.util import find_spec

from django.core.checks import register
from django.core.exceptions import ImproperlyConfigured

from workflow_engine import signals
from workflow_engine.connectors import alerts, checks, options
from workflow_engine.connectors.email import intents, sending
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.handlers import registry


def connect() -> None:
    engine = WorkflowEngine.durable()
    register(checks.check_options, "interlock")
    signals.observe_if_heard()
    registry.update({handler.name: handler for handler in (sending.EmailHandler(), intents.ACKNOWLEDGE)})
    engine.context.chores += [partial(intents.hand_over, engine), alerts.Alerts(engine)]
    if options.option("INTERLOCK_CELERY_APP"):
        if not find_spec("celery"):
            raise ImproperlyConfigured("INTERLOCK_CELERY_APP needs Celery: pip install 'interlock[celery]'")
        from workflow_engine.connectors.celery.relay import Relay

        engine.context.fleet = Relay(engine.context)
