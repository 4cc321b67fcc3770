"""A year's report over many instances against few: `python -m tests.benchmarks.reports [MANY [FOLDER]]`.

The cases are made up in bulk, and the real upkeep adds them to the totals. Each report is made from both
databases by turns, and its shortest processor time counts. The databases are chosen as in `inbox`; on SQLite,
those in FOLDER are kept for the next run. Last, real instances show how fast the upkeep is.
"""

import gc
import math
import os
import random
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from tests.benchmarks.inbox import clock, use

FEW, STEP, ROUNDS, REAL = 10_000, 10_000, 3, 500
FIRST, NOW = datetime(2029, 1, 1, tzinfo=UTC), datetime(2030, 1, 1, tzinfo=UTC)
HOUR, TARGET = 3_600_000_000, timedelta(days=10)
OPTIONAL = {
    "ask": 0.3,
    "second": 0.2,
    "legal": 0.1,
    "audit": 0.05,
    "call": 0.15,
    "visit": 0.02,
    "insure": 0.4,
}
USER_TASKS, SERVICES = ["check", *OPTIONAL, "approve"], ["score", "pay", "book"]
PEOPLE, GROUPS, PRODUCTS = 50, 6, list(accumulate(1 / rank for rank in range(1, 81)))
PERIODS = {
    "whole months": {"from": "2029-01-01", "to": "2029-12-31"},
    "parts of months": {"from": "2029-01-16", "to": "2029-12-15"},
}
REPORTS = {
    "ungrouped": {},
    "by version (4)": {"by": "version"},
    f"by group ({GROUPS})": {"by": "group"},
    f"by person ({PEOPLE})": {"by": "person"},
    "by a variable with 8 values": {"by": "variable:region"},
    "by one with 80 values": {"by": "variable:product"},
    "by an amount, in bands": {"by": "variable:amount"},
    "one of the 8 values": {"by": "variable:region", "value": "region 0"},
    "by a unique text": {"by": "variable:order"},
}


def definition(version):
    nodes = [f"{{id: {it}, kind: user_task, due: 2d}}" for it in USER_TASKS]
    nodes += [f"{{id: {it}, kind: service_task, handler: nothing}}" for it in SERVICES]
    edges = " -> ".join([*USER_TASKS, *SERVICES])
    return f"{{id: claims, name: Claims {version}, nodes: [{', '.join(nodes)}], edges: [{edges}]}}"


def values(chance, serial):
    return {
        "region": f"region {min(int(chance.expovariate(0.4)), 7)}",
        "product": f"product {chance.choices(range(80), cum_weights=PRODUCTS)[0]}",
        "approved": chance.random() < 0.85,
        "amount": round(chance.lognormvariate(6, 1.5), 2),
        "order": f"order-{serial}",
    }


def visits(chance):
    from workflow_engine.reports.cases import Visit

    def hours(median, spread):
        return int(chance.lognormvariate(0, spread) * median * HOUR)

    taken = [it for it in USER_TASKS if chance.random() < OPTIONAL.get(it, 1)]
    taken += ["check"] * (chance.random() < 0.15)
    for place, node in enumerate(taken):
        waiting, working = hours(10, 1.3), hours(0.4, 1.2) if chance.random() < 0.7 else None
        whole, again = waiting + (working or 0), int(node in taken[:place])
        person, group = f"person {chance.randrange(PEOPLE)}", f"group {USER_TASKS.index(node) % GROUPS}"
        yield Visit(node, whole, waiting, working, again, int(whole <= 48 * HOUR), person, [group])
    for node in SERVICES:
        waiting, working = hours(1e-5, 1), hours(1e-4, 1)
        yield Visit(node, waiting + working, waiting, working)


def made_up(chance, serial, size, paths):
    """Returns a case, and the few columns of its instance that a report reads."""
    from workflow_engine.reports import cases, keys
    from workflow_engine.store.database.sql import adapt

    started = FIRST + (NOW - FIRST) * ((serial - chance.random()) / size)
    case = cases.Case(serial, f"{serial:016x}", 0, 0, "claims", version=1 + (serial - 1) * 4 // size)
    case.started_at, done = cases.microseconds(started), list(visits(chance))
    for name, value in values(chance, serial).items():
        key, band = keys.of_value(value)
        case.values |= {f"variable:{name}": key, **({keys.BANDS + name: band} if band else {})}
    lasted = sum(it.duration for it in done)
    ended = started + lasted * cases.MICROSECOND
    if ended < NOW:
        case.ended_at, case.visits, case.outcome = case.started_at + lasted, done, "terminated"
        case.people["person"] = sorted({it.person for it in done if it.person})
        case.people["group"] = sorted({group for it in done for group in it.groups})
    if ended < NOW and chance.random() < 0.97:
        nodes = list(dict.fromkeys(it.node for it in done))
        flows = ["back"] * any(it.again for it in done)
        case.outcome, case.cycle_time, case.path = "completed", lasted, keys.digest(nodes, flows)
        case.punctuality = cases.ON_TIME if ended <= started + TARGET else cases.LATE
        paths[case.path, case.version] = nodes, flows
    times = (
        started,
        started,
        started,
        ended if ended < NOW else None,
        started + TARGET,
        started + TARGET * 0.8,
    )
    return case, [serial, case.uid, case.uid, case.version, case.outcome or "running", *map(adapt, times)]


def fill(size):
    from django.core.management import call_command
    from django.db import connection, transaction

    from workflow_engine import ProcessDefinition, WorkflowEngine
    from workflow_engine.reports.counting import Change
    from workflow_engine.store.database import sql

    call_command("migrate", verbosity=0)
    for version in range(1, 5):
        WorkflowEngine.durable().deploy(ProcessDefinition.from_yaml(definition(version)))
    chance = random.Random(size)
    insert = (
        "INSERT INTO interlock_instance (serial,id,uid,definition_version,state,created_at,updated_at,"
        "started_at,ended_at,target_at,at_risk_at,definition_id,attention,format,stamp,data) "
        f"VALUES ({sql.marks(range(11))},'claims',false,2,0,'{{}}')"
    )
    paths, waiting = {}, []
    for start in range(1, size + 1, STEP):
        made = [made_up(chance, serial, size, paths) for serial in range(start, min(start + STEP, size + 1))]
        # As in life, cases are counted once they have ended.
        now = made[-1][0].started_at if start + STEP <= size else math.inf
        waiting += [case for case, _ in made]
        ended = [case for case in waiting if (case.ended_at or math.inf) <= now]
        waiting = [case for case in waiting if (case.ended_at or math.inf) > now]
        with transaction.atomic():
            sql.write([(insert, [row for _, row in made])])
            Change([], ended, paths).save()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum does


def measure(databases):
    from workflow_engine.queries import reports

    print(f"{'':48}{'few':>10}{'many':>12}{'ratio':>8}")
    for period, name in ((period, name) for name in REPORTS for period in PERIODS):
        selection, times = reports.selection("claims", PERIODS[period] | REPORTS[name]), [float("inf")] * 2
        for side in (0, 1) * ROUNDS:
            use(databases[side])
            now = clock()
            began = now()
            report = reports.report(None, selection)
            times[side] = min(times[side], (now() - began) * 1000)
            assert report.figures.cycle_time and len(report.slowest) == 10 and not report.catching_up
        print(
            f"{name:30}{period:18}{times[0]:7.0f} ms{times[1]:9.0f} ms{times[1] / times[0]:8.2f}", flush=True
        )


def stored_bytes():
    from django.db import connection

    from workflow_engine.store.database import sql

    if connection.vendor == "postgresql":
        sizes = "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind='r' AND relname LIKE %s"
    else:
        sizes = "SELECT sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name LIKE %s"
    return sql.query(sizes, ["interlock_report%"])[0][0]


def upkeep_rate():
    """Runs instances of all twelve steps through the engine, a few minutes apart, and then counts them."""
    from django.core.management import call_command

    from workflow_engine import Handler, ProcessDefinition, WorkflowEngine
    from workflow_engine.reports import upkeep
    from workflow_engine.testing import FakeClock

    call_command("migrate", verbosity=0)
    time, chance, now = FakeClock(), random.Random(0), clock()
    engine = WorkflowEngine.durable(time, handlers={"nothing": Handler("nothing", lambda task: None)})
    engine.deploy(ProcessDefinition.from_yaml(definition(1)))
    began = now()
    for serial in range(REAL):
        instance = engine.start("claims", None, values(chance, serial))
        for node in USER_TASKS:
            time.advance(timedelta(seconds=chance.expovariate(1 / 20)))
            instance.complete_task(node, {}, f"person {chance.randrange(PEOPLE)}")
        engine.run_until_idle()
    ran = now()
    while upkeep.step():
        pass
    counting, running = REAL / (now() - ran), REAL / (ran - began)
    print(f"The upkeep counts {counting:,.0f} instances a second, and the engine runs {running:,.0f}")


def main(many="1000000", kept=None):
    import django
    from django.db import connection

    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(INTERLOCK_HOME=folder, DJANGO_SETTINGS_MODULE="workflow_engine.site.settings")
        django.setup()
        gc.set_threshold(1_000_000)  # it would take a third of the time to fill the databases
        from workflow_engine.runtime.context import durable_context

        durable_context().clock = lambda: NOW
        connection.settings_dict["OPTIONS"].pop("pool", None)  # it would stay with the first database
        server, sizes = connection.settings_dict["NAME"], (FEW, int(many))
        is_postgres = connection.vendor == "postgresql"
        files = [*(Path(kept or folder) / f"{size}.db" for size in sizes), Path(folder) / "real.db"]
        names = [f"reports_{it.stem}_{os.getpid()}" if is_postgres else str(it) for it in files]
        try:
            for name in names if is_postgres else ():
                connection.cursor().execute(f"CREATE DATABASE {name}")
            for name, size in zip(names, sizes, strict=False):
                use(name)
                if not Path(name).exists():
                    fill(size)
                print(f"{size:,} instances: {stored_bytes() / size:,.0f} bytes each", flush=True)
            measure(names)
            use(names[-1])
            upkeep_rate()
        finally:
            use(server)
            for name in names if is_postgres else ():
                connection.cursor().execute(f"DROP DATABASE IF EXISTS {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
