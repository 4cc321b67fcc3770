import shutil

import pytest

from tests.site.conftest import interlock  # noqa: F401
from tests.support.engines import EXAMPLES


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with the example models in it."""
    for name in ("order", "record-update", "trip"):
        shutil.copy(EXAMPLES / f"{name}.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path
