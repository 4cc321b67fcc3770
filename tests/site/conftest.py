import os
import sys
from types import SimpleNamespace

import pytest

from workflow_engine.site.cli import main


@pytest.fixture
def interlock(capsys, monkeypatch, tmp_path):
    """The `interlock` command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", os.environ["DJANGO_SETTINGS_MODULE"])
    monkeypatch.setattr("django.setup", lambda: None)  # It is set up, and would reset the logging.

    def call(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call
