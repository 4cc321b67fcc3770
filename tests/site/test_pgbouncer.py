"""Real processes behind PgBouncer in transaction mode, where clients take turns on the same sessions."""

from contextlib import ExitStack

import psycopg
import pytest

from tests.support import pgbouncer
from tests.support.needs import lacking
from tests.support.server import wait_until

SESSIONS = 3
WAITING = """
id: waiting
nodes:
  - {id: pause, kind: catch_event, timer: {duration: 10ms}}
  - {id: call, kind: service_task, handler: faults.once}
edges: [pause -> call]
"""
LEFT_BEHIND = """
SELECT 'lock ' || objid FROM pg_locks WHERE locktype = 'advisory'
UNION ALL SELECT 'LISTEN ' || pg_listening_channels()
UNION ALL SELECT 'PREPARE ' || statement FROM pg_prepared_statements
UNION ALL SELECT 'DECLARE ' || statement FROM pg_cursors WHERE name <> ''
UNION ALL SELECT 'TEMPORARY ' || relname FROM pg_class WHERE relpersistence = 't'
UNION ALL SELECT 'SET ' || name FROM pg_settings
    WHERE source = 'session' AND name NOT IN ('TimeZone', 'application_name', 'client_encoding')
    AND (name, setting) <> ('transaction_isolation', 'read committed')
"""
"""PgBouncer itself sets those three for each client. The isolation level resets, but its source stays."""


@pytest.fixture
def pooled(postgres_url):
    program = pgbouncer.find_program() or lacking(pgbouncer.NEEDED)
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(pgbouncer.pooler(program, postgres_url, **settings))


def left_behind(url):
    """Open transactions hold one session each, so this sees them all."""
    with ExitStack() as stack:
        clients = [stack.enter_context(psycopg.connect(url)) for _ in range(SESSIONS)]
        return [found for client in clients for (found,) in client.execute(LEFT_BEHIND)]


def test_a_site_migrates_and_works_and_leaves_nothing_in_the_sessions(site, pooled, postgres_url, tmp_path):
    with psycopg.connect(postgres_url, autocommit=True) as direct:
        direct.execute("ALTER DATABASE postgres SET timezone = 'Asia/Kolkata'")
    url = pooled(default_pool_size=SESSIONS)
    site.environment |= {
        "DATABASE_URL": url,
        "FAULT_LEDGER": str(tmp_path / "ledger"),
        "INTERLOCK_LOG_LEVEL": "INFO",
    }
    starts = [site.spawn("doctor") for _ in range(SESSIONS)]
    assert [start.wait(120) for start in starts] == [0] * SESSIONS, site.log.read_text()
    assert site.run("load", site.home / "interlock.sqlite3").returncode == 0

    api = site.serve("--handlers", "tests.faults.handlers").api()
    api.post("definitions/", json={"source": WAITING}).raise_for_status()
    for _ in range(12):  # psycopg would prepare a statement at its sixth use
        api.post("instances/", json={"definition": "waiting"}).raise_for_status()
    wait_until(lambda: len(api.get("instances/?state=completed").json()["results"]) == 12)
    wait_until(lambda: "work is found by polling" in site.log.read_text())
    assert site.stop() == 0
    assert (tmp_path / "ledger").read_text().count('"effect"') == 12
    assert "Traceback" not in site.log.read_text()
    assert left_behind(url) == []


def test_in_session_mode_a_worker_still_listens(empty_site, pooled, postgres_url):
    empty_site.environment["DATABASE_URL"] = pooled(pool_mode="session")
    empty_site.spawn("worker")
    with psycopg.connect(postgres_url, autocommit=True) as direct:
        wait_until(lambda: direct.execute("SELECT 1 FROM pg_stat_activity WHERE query ~ '^LISTEN'").rowcount)
