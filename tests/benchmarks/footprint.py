"""Memory of a server and a worker while instances pass through. A tenth of them stay waiting."""

import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks import workloads
from tests.support.server import Site
from workflow_engine import handler

REPORTS, BATCH = 5, 500
ONE_TASK = "{id: short, nodes: [{id: task, kind: service_task, handler: work}]}"

handler("work")(lambda task: None)


def main(total):
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder, "home"))
        try:
            site.seed()
            worker = site.spawn("worker", "--handlers", "tests.benchmarks.footprint")
            api = site.serve("--no-worker").api()
            for source in (ONE_TASK, workloads.definition("w2").source):
                api.post("definitions/", json={"source": source}).raise_for_status()
            starts = [
                {"definition": "short" if n % 10 else "w2", "variables": {"amount": 100}}
                for n in range(BATCH)
            ]
            for started in range(BATCH, total + 1, BATCH):
                api.post("bulk/instances/", json={"instances": starts}).raise_for_status()
                while api.get("instances/", params={"definition": "short", "state": "running"}).json()[
                    "results"
                ]:
                    time.sleep(0.05)
                if started == BATCH or started % (total // REPORTS) == 0:
                    sizes = [
                        psutil.Process(each.pid).memory_info().rss / 1e6 for each in (site.process, worker)
                    ]
                    print(
                        "{:9,} instances: server {:.0f} MB, worker {:.0f} MB".format(started, *sizes),
                        flush=True,
                    )
        finally:
            site.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
