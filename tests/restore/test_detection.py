"""Real backups, restored as operators do it."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg

from tests.support.postgres import find_programs
from tests.support.server import ROOT, Site


def shop(site, *steps):
    environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "workflow_engine.site.settings"}
    script = [sys.executable, "-m", "tests.restore.shop", *steps]
    return json.loads(subprocess.check_output(script, env=environment, cwd=ROOT))


def copy(source, target):
    with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
        one.backup(other)


def test_a_sqlite_backup_that_is_restored_in_place(site, tmp_path):
    database, backup = site.home / "interlock.sqlite3", tmp_path / "backup"
    shop(site, "start")
    copy(database, backup)
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("VACUUM")
    first = shop(site, "approve")
    assert first.keys() == {"reserve", "pay"}
    api = site.serve("--no-worker").api()
    cursor = api.get("events/?after=now").json()["after"]
    site.kill()

    copy(backup, database)
    site.serve()
    for _ in range(5):  # the database catches up with the marker
        api.post("instances/", json={"definition": "order"}).raise_for_status()
    refused = api.post("instances/order-1/complete-task/", json={"node": "ok"})
    assert (refused.status_code, refused.json()["code"]) == (503, "restore_pending")
    assert api.get(f"events/?after={cursor}").status_code == 503
    worker = site.run("worker")
    assert (worker.returncode, "run `interlock restored`" in worker.stderr) == (1, True)

    assert "Fenced 6 instances" in site.run("restored").stdout
    assert shop(site, "approve") == {"reserve": first["reserve"]}
    assert api.get(f"events/?after={cursor}").json()["code"] == "cursor_expired"
    api.post("instances/order-1/release/", json={"reason": "It was refunded"}).raise_for_status()
    assert shop(site) == {"pay": first["pay"]}


def test_a_copied_home_works_once_it_is_called_a_move(site, tmp_path):
    shop(site, "start")
    moved = Site(shutil.copytree(site.home, tmp_path / "elsewhere"))
    assert "another file" in shop(moved, "approve")["refused"]
    assert moved.run("restored", "--nothing-lost").returncode == 0
    assert shop(moved, "approve").keys() == {"reserve", "pay"}


def test_a_postgresql_dump(site, postgres_url, tmp_path):
    def run(program, *arguments):
        subprocess.run([find_programs() / program, "--dbname", postgres_url, *arguments], check=True)

    shop(site, "start")
    site.environment["DATABASE_URL"] = postgres_url
    assert site.run("load", site.home / "interlock.sqlite3").returncode == 0
    run("pg_dump", "--format=custom", "--file", tmp_path / "dump")
    postgres_url.crash()
    run("psql", "--quiet", "--command", "VACUUM (FULL, FREEZE)")
    first = shop(site, "approve")
    assert first.keys() == {"reserve", "pay"}

    run("pg_restore", "--clean", tmp_path / "dump")
    assert "created anew" in shop(site, "approve")["refused"]
    assert "Fenced 1 instance." in site.run("restored").stdout
    with psycopg.connect(postgres_url) as connection:
        assert connection.execute("SELECT count(xact) FROM interlock_history").fetchone() == (0,)
    assert shop(site, "approve") == {"reserve": first["reserve"]}
