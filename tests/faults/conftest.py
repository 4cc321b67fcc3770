import os
from urllib.parse import urlsplit

import pytest
from django.db import connection

from tests.support.server import Site


def url_of(name):
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()


@pytest.fixture
def empty_database(transactional_db, tmp_path):
    """The URL of one of the kind that the tests run on."""
    if connection.vendor == "sqlite":
        yield url_of(tmp_path / "faults.sqlite3")
        return
    name = f"faults_{os.getpid()}"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name}")
        yield url_of(name)
        cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def workers(transactional_db, tmp_path, monkeypatch):
    """Real `interlock` processes on the test's own database."""
    monkeypatch.setenv("FAULT_LEDGER", str(tmp_path / "ledger"))
    site = Site(tmp_path / "home", DATABASE_URL=url_of(connection.settings_dict["NAME"]))
    yield site
    site.close()
