"""The inbox with many open tasks against few: `python -m tests.benchmarks.inbox [MANY]`.

It uses SQLite, or two new databases on the PostgreSQL server of `DATABASE_URL`. Each page is loaded whole,
from both databases by turns, and its shortest time counts. That is processor time, with PostgreSQL's own,
so the server must run on the same machine, under Linux.
"""

import os
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from time import process_time

FEW, STEP, ROUNDS = 1_000, 2_000, 2
USERS = {"few": "participant", "most": "participant", "operator": "operator"}
TABS = {"few": [""], "most": ["", "mine", "offered"], "operator": ["all"]}
SORTS = ["due", "priority", "process", "title"]
NARROWINGS = {
    "the whole tab": "",
    "a rare word": "q=quokka",
    "a common word": "q=request",
    "a word of one step": "q=review",
    "a word of one task in ten": "q=zenith",
    "a word of others' tasks": "q=leave",
    "two words": "q=sign+MÜLLER",
    "a number": "q=100007",
    "no match": "q=nothing",
    "a process": "process=travel",
    "a priority": "priority=75",
    "overdue": "due=overdue",
    "no due date": "due=none",
    "a title": "title=release",
    "all filters": "process=order&priority=51&due=week&q=request",
}


def use(name):
    from django.db import connection

    connection.close()
    connection.settings_dict["NAME"] = name
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        assert connection.connection.info.dbname == name


def fill(size):
    from django.contrib.auth.models import Group, User
    from django.core.management import call_command
    from django.db import connection, transaction

    from tests.support.many_tasks import office_tasks, store_tasks
    from workflow_engine import WorkflowEngine

    call_command("migrate", verbosity=0)
    for name, role in USERS.items():
        groups = [Group.objects.get_or_create(name=it)[0] for it in (name, role)]
        User.objects.create(username=name).groups.set(groups)
    for start in range(0, size, STEP):
        with transaction.atomic():
            tasks = office_tasks(range(start, min(start + STEP, size)), datetime.now(UTC))
            store_tasks(WorkflowEngine.durable(), tasks)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum does within a minute


def clock():
    """Returns a function that gives the seconds of processor time, of this process and of its connection."""
    from django.db import connection

    if connection.vendor != "postgresql":
        return process_time
    connection.ensure_connection()
    statistics = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
    return lambda: process_time() + int(statistics.read_text().split()[0]) / 1e9


def measure(databases):
    """Returns the two times of each page, by its narrowing, user, tab and order."""
    from django.contrib.auth.models import User
    from django.test import Client

    taken = {}
    for user, narrowing in ((user, narrowing) for user in USERS for narrowing in NARROWINGS):
        for side in (0, 1) * ROUNDS:
            use(databases[side])
            client = Client(headers={"host": "localhost"})
            client.force_login(User.objects.get(username=user))
            now = clock()
            for tab, sort in ((tab, sort) for tab in TABS[user] for sort in SORTS):
                began = now()
                response = client.get(f"/tasks/?show={tab}&sort={sort}&{NARROWINGS[narrowing]}")
                spent = (now() - began) * 1000
                assert response.status_code == 200
                times = taken.setdefault((narrowing, user, tab, sort), [float("inf")] * 2)
                times[side] = min(times[side], spent)
    return taken


def report(taken):
    print(f"{'':28}{'few':>10}{'many':>10}   ratio: median, worst")
    for narrowing in [*NARROWINGS, "every page"]:
        pages = {page: times for page, times in taken.items() if narrowing in (page[0], "every page")}
        few, many = (median(times[side] for times in pages.values()) for side in (0, 1))
        ratios = {page: times[1] / times[0] for page, times in pages.items()}
        worst = max(ratios, key=ratios.get)
        figures = f"{few:7.1f} ms{many:7.1f} ms{median(ratios.values()):8.2f}{ratios[worst]:8.2f}"
        print(f"{narrowing:28}{figures}  {' '.join(worst[1:])} ({pages[worst][1]:.0f} ms)")


def main(many="100000"):
    import django
    from django.db import connection

    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(INTERLOCK_HOME=folder, DJANGO_SETTINGS_MODULE="workflow_engine.site.settings")
        django.setup()
        connection.settings_dict["OPTIONS"].pop("pool", None)  # it would stay with the first database
        server, sizes = connection.settings_dict["NAME"], (FEW, int(many))
        is_postgres = connection.vendor == "postgresql"
        names = [f"inbox_{n}_{os.getpid()}" if is_postgres else str(Path(folder) / f"{n}.db") for n in sizes]
        try:
            for name, size in zip(names, sizes, strict=True):
                if is_postgres:
                    connection.cursor().execute(f"CREATE DATABASE {name}")
                use(name)
                fill(size)
            report(measure(names))
        finally:
            use(server)
            for name in names if is_postgres else ():
                connection.cursor().execute(f"DROP DATABASE IF EXISTS {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
