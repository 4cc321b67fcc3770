"""The file that `interlock export` writes, and what it leaves when it fails."""

import errno
import gzip
import signal

import pytest
from django.core.management.base import CommandError

from tests.event_logs.conftest import rows_in, traces_in
from workflow_engine.event_logs import formats
from workflow_engine.event_logs.reading import EventLog

EMPTY = "{id: empty, nodes: [{id: start, kind: start}, {id: end, kind: end}], edges: [start -> end]}"


def test_the_ending_chooses_the_format(database, export, tmp_path):
    database.deploy(EMPTY)
    assert traces_in(export("empty")) == {}
    assert rows_in(export("empty", "log.csv")) == []
    database.start(EMPTY, "a")
    (tmp_path / "log.xes").chmod(0o600)
    assert gzip.decompress(export("empty", "log.XES.GZ")) == export("empty")
    assert (tmp_path / "log.xes").stat().st_mode & 0o777 == 0o600
    assert [row["concept:name"] for row in rows_in(export("empty", "LOG.Csv"))] == ["start", "end"]


def test_wrong_arguments_are_explained_and_write_nothing(database, export, tmp_path):
    database.deploy(EMPTY)
    (tmp_path / "folder.xes").mkdir()
    for arguments, message in {
        ("emtpy",): "No process 'emtpy' is deployed. Deployed: empty.",
        ("empty", "log.json"): "end the name with .xes, .csv",
        ("empty", "nowhere/log.csv"): "there is no folder",
        ("empty", "folder.xes"): "this is not a file",
        ("empty", "log.xes", "--since", "lately"): "lately",
    }.items():
        with pytest.raises(CommandError, match=message):
            export(*arguments)
    assert [it.name for it in tmp_path.iterdir()] == ["folder.xes"]


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("interrupt", "raised"),
    [
        (full_disk, CommandError),
        (lambda: signal.default_int_handler(signal.SIGINT, None), KeyboardInterrupt),
        (lambda: signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None), SystemExit),
    ],
)
def test_an_interrupted_export_leaves_the_old_file(
    database, export, tmp_path, monkeypatch, interrupt, raised
):
    database.start(EMPTY)
    old, traces = export("empty"), EventLog.traces
    database.start(EMPTY)

    def interrupted(log):
        yield next(traces(log))
        interrupt()

    monkeypatch.setattr(formats, "CHUNK", 1)
    monkeypatch.setattr(EventLog, "traces", interrupted)
    with pytest.raises(raised):
        export("empty")
    assert [it.read_bytes() for it in tmp_path.iterdir()] == [old]
