"""The engine in a program that is no Django project."""

import os
import subprocess
import sys
from datetime import UTC, datetime
from types import SimpleNamespace

from workflow_engine import ProcessDefinition, WorkflowEngine

SCRIPT = """
from workflow_engine import ProcessDefinition, WorkflowEngine

engine = WorkflowEngine.durable()
engine.deploy(ProcessDefinition.from_yaml("{id: one, nodes: [{id: a, kind: task}]}"))
print(engine.start("one").state, engine is WorkflowEngine.durable(), bool(engine.extensions.background_tasks))
"""


def test_the_durable_engine_needs_only_the_settings_module(tmp_path):
    site = {"DJANGO_SETTINGS_MODULE": "workflow_engine.site.settings", "INTERLOCK_HOME": str(tmp_path)}
    environment = os.environ | site | {"DATABASE_URL": ""}
    ran = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)
    assert ran.stdout == "completed True True\n", ran.stderr


def test_a_clock_may_be_an_object():
    moment = datetime(2030, 1, 1, tzinfo=UTC)
    engine = WorkflowEngine.in_memory(SimpleNamespace(now=lambda: moment))
    engine.deploy(ProcessDefinition.from_yaml("{id: one, nodes: [{id: a, kind: task}]}"))
    assert engine.start("one").snapshot().started_at == moment
