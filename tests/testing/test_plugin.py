"""The fixtures, in a pytest of their own, as a user's project runs them."""

import os
import re
import subprocess
import sys
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs/testing.md").read_text()
WITH_PLAYER, WITH_DATABASE = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)

WITHOUT_DJANGO = """
import sys

def test_nothing_is_imported_until_it_is_used():
    assert "workflow_engine" not in sys.modules

def test_a_scenario_file(run_scenario, memory_engine, fake_clock):
    assert run_scenario("s.yaml").instance.state == "running"
    assert memory_engine.context.now() == fake_clock.now
    assert "django" not in sys.modules
"""
WITH_DJANGO = """
from workflow_engine import ProcessDefinition, WorkflowEngine

def test_the_engine_is_as_it_was_afterwards(play):
    assert play("order.yaml", durable=True).engine.context.store.durable
    context = WorkflowEngine.durable().context
    assert (context.works_in_transactions, context.clock) == (False, context.store.now)
"""


def run_pytest(folder, source, *options):
    (folder / "test_user.py").write_text(source)
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")
    }
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "pytest_interlock", *options]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout


def test_the_fixtures_need_no_django(folder):
    (folder / "s.yaml").write_text("model: order.yaml\nsteps: [start]")
    assert "3 passed" in run_pytest(folder, WITHOUT_DJANGO + WITH_PLAYER)


def test_the_durable_engine_works_in_the_tests_transaction(folder):
    options = "-p", "pytest_django.plugin", "--ds=tests.settings"
    assert "2 passed" in run_pytest(folder, WITH_DATABASE + WITH_DJANGO, *options)
