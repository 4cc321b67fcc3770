"""Django forms for a user task and for starting a process."""

from workflow_engine.forms.questions import StartForm, TaskForm
from workflow_engine.forms.registry import register

__all__ = ["StartForm", "TaskForm", "register"]
