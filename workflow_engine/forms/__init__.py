"""Django forms for a user task and for starting a process."""

from workflow_engine.forms.questions import StartForm, TaskForm

__all__ = ["StartForm", "TaskForm"]
