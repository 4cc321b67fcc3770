"""A handler that reads and stores files, where there is no database."""

import subprocess
import sys

import pytest

from workflow_engine import Handler, InvalidInput, ProcessDefinition, WorkflowEngine, files

HANDLERS = """
from workflow_engine import files, handler


@handler("stamp")
def stamp(task):
    with files.open(task.inputs["offer"]) as offer:
        return {"stamped": files.store("stamped.pdf", offer.read() + b" seen")}
"""
PROCESS = """
id: stamping
form: [{name: offer, type: file}]
nodes:
  - {id: stamp, kind: service_task, handler: stamp, inputs: {offer: =offer}}
  - {id: end, kind: end, output: {size: =stamped.size}}
edges: [stamp -> end]
"""
SCENARIO = """
model: stamping.yaml
steps:
  - start: {variables: {offer: offer.pdf}}
  - expect: {state: completed, outputs: [{size: 5}]}
"""
SCRIPT = """
import handlers
from workflow_engine import ProcessDefinition, WorkflowEngine, files

engine = WorkflowEngine.in_memory()
definition = ProcessDefinition.from_yaml(open("stamping.yaml").read())
engine.deploy(definition)
instance = engine.start("stamping", variables={"offer": files.store("offer.pdf", b"%PDF")})
print(files.open(instance.variables()["stamped"].value).read())
"""


def test_the_commands_and_a_script_need_no_django(empty_site, tmp_path):
    for name, text in {"handlers.py": HANDLERS, "stamping.yaml": PROCESS, "run.yaml": SCENARIO}.items():
        (tmp_path / name).write_text(text)
    empty_site.cwd = tmp_path
    for command in (("check", "stamping.yaml"), ("test", "run.yaml")):
        done = empty_site.run(*command, "--handlers", "handlers.py")
        assert done.returncode == 0, done.stdout + done.stderr
    script = [sys.executable, "-c", SCRIPT]
    assert subprocess.check_output(script, cwd=tmp_path, env=empty_site.environment) == b"b'%PDF seen'\n"


def test_in_a_django_project_such_a_file_stays_out_of_the_database(database, folder):
    stamp = Handler("stamp", lambda task: {"stamped": files.store("stamped.pdf", b"seen")})
    engine, definition = (
        WorkflowEngine.in_memory(handlers={"stamp": stamp}),
        ProcessDefinition.from_yaml(PROCESS),
    )
    instance = engine.start(engine.deploy(definition).definition_id, variables={"offer": "offer.pdf"})
    stamped = instance.variables()["stamped"].value
    assert files.open(stamped).read() == b"seen"
    assert not list(folder.rglob("*"))
    with pytest.raises(InvalidInput, match="not stored here"):
        database.start(PROCESS, offer=stamped)
