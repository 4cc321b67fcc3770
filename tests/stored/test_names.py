"""Every name that a format has stored is still read, and nothing is stored under an unlisted name."""

import inspect
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import yaml

from workflow_engine.core.state import event_types, records
from workflow_engine.core.state.outbox import Notice
from workflow_engine.core.state.run import STEPS
from workflow_engine.store.base import Message
from workflow_engine.store.codec import codec_of

FORMATS = list(yaml.safe_load(Path(__file__).with_name("names.yaml").read_text()).values())


def listed(section):
    return {(owner, name) for each in FORMATS for owner, names in each[section].items() for name in names}


def test_steps_keep_their_stored_names_and_take_their_stored_arguments():
    assert set(STEPS) == {name for each in FORMATS for name in each["steps"]}
    for each in FORMATS:
        for name, arguments in each["steps"].items():
            inspect.signature(STEPS[name]).bind("run", "activity", *range(arguments))


def test_records_and_their_fields_keep_their_stored_names():
    tables = {**records.TABLE_NAMES, Message: "Message", Notice: "Notice"}
    stored = {(table, name) for kind, table in tables.items() for name in codec_of(kind).field_names}
    assert stored == listed("records")


def test_event_types_keep_their_stored_names():
    assert set(event_types.DECLARED) == {name for each in FORMATS for name in each["events"]}


def test_enumerations_keep_their_stored_values():
    enums = {name: kind for name, kind in vars(records).items() if inspect.isclass(kind)}
    stored = {(name, str(value)) for name, kind in enums.items() if issubclass(kind, Enum) for value in kind}
    assert stored == listed("values")


def test_a_renamed_field_is_written_and_read_under_its_stored_name(monkeypatch):
    monkeypatch.setattr(records, "TABLE_NAMES", {})

    @records.stored_as("Old", amount="sum")
    @dataclass
    class New:
        id: int
        amount: int = 0

    assert codec_of(New).encode(New(1, 5)) == {"id": 1, "sum": 5}
    assert codec_of(New).decode({"id": 1, "sum": 5}) == New(1, 5)
