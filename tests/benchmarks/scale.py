"""Pages and commands with many instances against few: `python -m tests.benchmarks.scale [MANY] [FOLDER]`.

A hundred instances run for real: 90 end, 9 wait, and one has an incident. Their rows, and their share of
the statistics, are then copied in SQL. Both SQLite databases are measured by turns, in processor time.
With a folder, the databases are kept and used again. A million instances take 2 GB.
"""

import os
import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from statistics import median
from time import process_time

FEW, BLOCK, ROUNDS = 10_000, 100, 9
ORDER = """
id: order
nodes:
  - {id: start, kind: start}
  - {id: large, kind: exclusive_gateway}
  - {id: approve, kind: user_task, groups: [managers], inputs: {}}
  - {id: paid, kind: catch, message: paid}
  - {id: late, kind: boundary, attached_to: approve, timer: 60d}
  - {id: end, kind: end}
edges:
  - start -> large
  - {source: large, target: approve, condition: amount > 95}
  - {source: large, target: paid, condition: amount > 90}
  - {source: large, target: end, default: true}
  - approve -> end
  - paid -> end
  - late -> end
"""
PAGES = {
    "dashboard": "/monitor/",
    "process with tokens": "/monitor/processes/order/",
    "process with heat map": "/monitor/processes/order/?layer=time",
    "workers": "/monitor/workers/",
    "audit log": "/monitor/audit/",
    "list": "/monitor/instances/",
    "list by last change": "/monitor/instances/?sort=-updated",
    "list by state": "/monitor/instances/?state=running",
    "list by process and version": "/monitor/instances/?definition=order&version=1",
    "list by node": "/monitor/instances/?definition=order&node=approve",
    "list by attention": "/monitor/instances/?attention=1",
    "list by process and attention": "/monitor/instances/?definition=order&attention=1",
    "list by date": "/monitor/instances/?created_before={long_ago}",
    "list by id": "/monitor/instances/?id=order-42-",
    "list by variable": "/monitor/instances/?variable=number=N42-7",
    "search": "/monitor/instances/?text=N42-7",
    "attention queue": "/monitor/attention/",
    "instance page": "/monitor/instances/order-97-7/",
}


def use(path):
    from django.db import connection

    connection.close()
    connection.settings_dict["NAME"] = str(path)


def make_block():
    from django.contrib.auth.models import Group, User
    from django.core.management import call_command

    from monitor.statistics import fold
    from workflow_engine import WorkflowEngine

    call_command("migrate", verbosity=0)
    User.objects.create(username="admin", is_superuser=True).groups.add(Group.objects.create(name="managers"))
    engine = WorkflowEngine.durable(lambda: datetime.now(UTC) - timedelta(days=20))
    engine.publish(ORDER)
    for number in range(BLOCK):
        engine.start("order", f"order-{number}", {"amount": number or "much", "number": f"N{number}"}, "shop")
    while fold.step():
        pass


def multiply(times):
    from django.apps import apps
    from django.db import connection, transaction
    from django.db.models import F

    from monitor.models import FoldPosition, Statistic
    from workflow_engine.store import models
    from workflow_engine.store.database import feed

    def suffixed(column, when="true"):
        return f"""CASE WHEN {when} THEN "{column}"||'-'||copy ELSE "{column}" END"""

    later = "datetime({},'+'||copy||' minutes')".format
    changes = {
        "serial": f"serial+copy*{BLOCK}",
        "instance_id": f"instance_id+copy*{BLOCK}",
        (models.Instance, "id"): suffixed("id"),
        (models.Instance, "uid"): "uid||'x'||copy",
        **{name: later(name) for name in ("created_at", "updated_at", "ended_at")},
        (models.Variable, "text"): suffixed("text", "id='number'"),
        (models.Subscription, "key"): suffixed("key", "type='message'"),
        (models.History, "id"): "NULL",
    }
    owned = [m for m in apps.get_models() if any(f.related_model is models.Instance for f in m._meta.fields)]
    with connection.cursor() as cursor:
        for pragma in ("journal_mode=OFF", "synchronous=OFF", "cache_size=-2000000"):
            cursor.execute(f"PRAGMA {pragma}")
        with transaction.atomic():
            for model in (models.Instance, *owned):
                table, columns = model._meta.db_table, [f.column for f in model._meta.concrete_fields]
                values = [changes.get((model, name)) or changes.get(name) or f'"{name}"' for name in columns]
                names = ",".join(f'"{name}"' for name in columns)
                cursor.execute(
                    "WITH RECURSIVE copies(copy) AS "
                    f"(SELECT 1 UNION ALL SELECT copy+1 FROM copies LIMIT {times - 1}) "
                    f"INSERT INTO {table} ({names}) SELECT {','.join(values)} FROM copies CROSS JOIN {table}"
                )
            Statistic.objects.update(count=F("count") * times, seconds=F("seconds") * times)
            FoldPosition.objects.update(cursor=feed.head())
        cursor.execute("PRAGMA journal_mode=WAL")


def operations(client):
    from monitor.statistics import fold
    from workflow_engine import WorkflowEngine

    engine, values = WorkflowEngine.durable(), count(int(datetime.now().timestamp()))
    long_ago = (datetime.now(UTC) - timedelta(days=20, hours=-1)).strftime("%Y-%m-%dT%H:%M")

    def view(address):
        response = client.get(address.format(long_ago=long_ago))
        assert response.status_code == 200, address

    def commands():
        for copy in range(1, 21):
            engine.instance(f"order-97-{copy}").set_variable("note", next(values))

    return {
        **{name: lambda address=address: view(address) for name, address in PAGES.items()},
        "20 commands": commands,
        "folding those commands": fold.step,
        "20 timer polls": lambda: [engine.run_until_idle() for _ in range(20)],
    }


def measure(paths):
    from django.contrib.auth.models import User
    from django.test import Client

    sides, taken = {}, {}
    for path in paths:
        use(path)
        client = Client(headers={"host": "localhost"})
        client.force_login(User.objects.get())
        sides[path] = operations(client)
    for _ in range(ROUNDS):
        for path, side in sides.items():
            use(path)
            User.objects.get()  # connects
            for name, operation in side.items():
                began = process_time()
                operation()
                taken.setdefault(name, {}).setdefault(path, []).append((process_time() - began) * 1000)
    print(f"{'':30}{paths[0].stem:>10}{paths[1].stem:>10}   ratio")
    for name, times in taken.items():
        few, many = (median(times[path]) for path in paths)
        print(f"{name:30}{few:7.1f} ms{many:7.1f} ms{many / few:8.2f}")


def folding_rate(path):
    from monitor.models import Contribution, FoldPosition, Statistic
    from monitor.statistics import fold
    from workflow_engine.store.models import History

    use(path)
    for model in (FoldPosition, Contribution, Statistic):
        model.objects.all().delete()
    began = process_time()
    while fold.step():
        pass
    rate = History.objects.count() / (process_time() - began)
    print(f"Folding all history afresh: {rate:,.0f} transitions a second")


def main(many="1000000", kept=None):
    import django

    folder = Path(kept or tempfile.mkdtemp())
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(INTERLOCK_HOME=str(folder), DJANGO_SETTINGS_MODULE="workflow_engine.site.settings")
    django.setup()
    paths = [folder / f"{size}.sqlite3" for size in (FEW, int(many))]
    try:
        for path in paths:
            if not path.exists():
                use(path)
                make_block()
                multiply(int(path.stem) // BLOCK)
        measure(paths)
        folding_rate(paths[0])
    finally:
        if not kept:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
