"""`python -m tests.stored.make` writes the fixtures of the current format.

Those of a released version are never made again: a new format gets a folder of its own.
"""

import json
import os
import sqlite3
import tempfile
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path
from unittest import mock

import django

from tests.stored.finish import OUTPUTS, PASSWORD, SINCE_FORMAT_2
from workflow_engine import DecisionDefinition, ProcessDefinition, WorkflowEngine
from workflow_engine.store.codec import FORMAT
from workflow_engine.testing import FakeClock

HERE = Path(__file__).parent
DISCOUNT = """
id: discount
hit_policy: first
inputs: [price]
outputs: [rate]
rules: [{when: ['> 100'], then: [0.5]}, {when: ['-'], then: [1]}]
"""
VARIABLES = {
    "created": {"price": Decimal("200.000000000000000000001"), "day": date(2030, 2, 28)},
    "blocked": {"row": 1},
    "incident": {"parts": 0},
}


def make_instances(engine):
    def fetched(handler):
        [task] = engine.jobs.fetch([handler], "maker")
        return task.attempt_id

    for source in (HERE / "processes.yaml").read_text().split("---\n"):
        engine.deploy(ProcessDefinition.from_yaml(source))
    engine.deploy(DecisionDefinition.from_yaml(DISCOUNT))
    made = {name: engine.create(name, name, VARIABLES.get(name)) for name in OUTPUTS | SINCE_FORMAT_2}
    for name in (name for name in made if name not in ("created", "continuation")):
        made[name].start(actor="clerk")
    engine.jobs.refuse(fetched("refused"), "Not now")
    fetched("fetched")
    engine.jobs.error(fetched("lost"), "No answer")
    engine.run_until_idle()
    engine.jobs.error(fetched("lost-below"), "No answer")
    engine.jobs.complete(fetched("written"), {"fine": True})
    engine.jobs.complete(fetched("undo-third"))
    made["blocked"].complete_task("ask", {"row": 2})
    made["multi-instance"].complete_task("ask", {"answer": "1"})
    made["suspended"].suspend("Lunch")
    engine.send_message("kept", "suspended", {"answer": "kept"})
    engine.send_message("early", "buffered-message", {"answer": "早い"})
    engine.run_until_idle()
    # No worker comes after these two.
    engine.send_signal("horn", {"answer": "on its way"})
    with mock.patch("workflow_engine.core.interpreter.STEP_BUDGET", 10):
        made["continuation"].start()
    return made.values()


def make_site():
    from django.contrib.auth.models import User

    from designer.drafts.processes import ProcessDrafts
    from designer.drafts.repository import Content
    from workflow_engine.users.roles import Role, grant

    clerk = User.objects.create_user("clerk", password=PASSWORD)
    grant(clerk, Role.ANALYST)
    sketch = ProcessDefinition.from_yaml("{id: sketch, name: A sketch, nodes: [{id: start, kind: start}]}")
    ProcessDrafts(clerk).create(Content.of(sketch))


def main(home):
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(INTERLOCK_HOME=home, DJANGO_SETTINGS_MODULE="workflow_engine.site.settings")
    django.setup()
    from workflow_engine.store.schema import migrate

    migrate()
    make_site()
    exports = [
        instance.export() for instance in make_instances(WorkflowEngine.durable(FakeClock(), handlers={}))
    ]
    folder = HERE / f"format-{FORMAT}"
    folder.mkdir(exist_ok=True)
    (folder / "exports.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in exports))
    with closing(sqlite3.connect(Path(home) / "interlock.sqlite3")) as database:
        (folder / "database.sql").write_text("\n".join([*database.iterdump(), ""]), encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
