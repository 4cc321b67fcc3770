"""The commands that keep running or need the database, as real processes."""

import re
import socket
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from tests.support.server import ROOT


def signs_in(site, password):
    with httpx.Client(base_url=site.url, timeout=60, trust_env=False) as client:
        client.get("/accounts/login/")
        form = {"username": "admin", "password": password, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
        client.post("/accounts/login/", data=form)
        return client.get("/accounts/users/").status_code == 200


def test_the_first_start_and_the_second(empty_site):
    site = empty_site
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = site.run("serve", "--port", taken.getsockname()[1])
    assert refused.returncode == 1
    assert "Try another --port" in refused.stderr
    assert "Traceback" not in refused.stderr

    site.serve()
    password = re.search(r"Password +(\S+)", site.log.read_text())[1]
    assert signs_in(site, password)
    key = (site.home / "secret-key").read_text()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (site.home, site.home / "secret-key")] == [
        0o700,
        0o600,
    ]
    assert site.stop() == 0
    assert "Traceback" not in site.log.read_text()

    site.environment["INTERLOCK_ADMIN_PASSWORD"] = "comes too late"
    site.serve()
    assert (site.home / "secret-key").read_text() == key
    assert site.log.read_text().count(password) == 1
    assert signs_in(site, password)

    advice = re.search(r"for a new one, run: (.+)", site.log.read_text())[1]
    new_password = subprocess.check_output(advice, shell=True, env={}, text=True).strip()
    assert signs_in(site, new_password)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_several_commands_start_at_once_on_a_new_database(empty_site, database, request):
    site = empty_site
    site.environment["INTERLOCK_ADMIN_PASSWORD"] = "chosen by me"
    if database == "postgres":
        site.environment["DATABASE_URL"] = request.getfixturevalue("postgres_url")
    others = [site.spawn("token", name, "--role", "worker") for name in ("admin", "robot", "robot")]
    site.serve()
    assert [other.wait(120) for other in others] == [0, 0, 0], site.log.read_text()
    assert signs_in(site, "chosen by me")
    assert "chosen by me" not in site.log.read_text()
    assert (site.home / "interlock.sqlite3").exists() == (database == "sqlite")
    assert site.stop() == 0


def test_sqlite_runs_with_its_write_ahead_log(site):
    with closing(sqlite3.connect(site.home / "interlock.sqlite3")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.parametrize(
    ("variable", "value", "reason"),
    [
        ("INTERLOCK_HOME", f"{__file__}/home", "INTERLOCK_HOME must name a folder"),
        ("DATABASE_URL", "localhost/interlock", "DATABASE_URL"),
        ("DATABASE_URL", "postgres:///interlock?host={folder}", "Cannot use the database interlock"),
        ("INTERLOCK_URL", "flows.example", "INTERLOCK_URL"),
    ],
)
def test_a_wrong_setting_is_named(empty_site, tmp_path, variable, value, reason):
    empty_site.environment[variable] = value.format(folder=tmp_path)
    done = empty_site.run("token", "ada")
    assert done.returncode
    assert reason in done.stderr
    assert "Traceback" not in done.stderr


def test_djangos_deployment_checks_pass_behind_https(empty_site):
    environment = {**empty_site.environment, "INTERLOCK_URL": "https://flows.example"}
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    subprocess.run(command, env=environment, cwd=ROOT, check=True)
