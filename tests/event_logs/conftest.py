import csv
import io

import pytest
from django.core.management import call_command
from lxml import etree

from workflow_engine import WorkflowEngine

XES = "{http://www.xes-standard.org/}"


def attributes(element):
    return {it.get("key"): it.get("value") for it in element if it.get("key")}


def traces_in(content):
    """Maps each trace's name to its attributes, which include its `events` and the `types` of the others."""
    return {
        attributes(trace)["concept:name"]: attributes(trace)
        | {"events": [attributes(event) for event in trace.iter(f"{XES}event")]}
        | {"types": {it.get("key"): it.tag.removeprefix(XES) for it in trace}}
        for trace in etree.fromstring(content).iter(f"{XES}trace")
    }


def rows_in(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def column(trace, *keys):
    return [" ".join(event.get(key, "-") for key in keys) for event in trace["events"]]


@pytest.fixture
def export(database, tmp_path, monkeypatch):
    """Runs the command, and returns what is in the file."""
    monkeypatch.setattr(WorkflowEngine.durable().context, "clock", database.clock)

    def run(process, name="log.xes", *options):
        call_command("interlock_export", process, str(tmp_path / name), *options, stdout=io.StringIO())
        return (tmp_path / name).read_bytes()

    return run
