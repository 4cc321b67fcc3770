"""Calls a second with 1, 2 and 4 workers on PostgreSQL, when each handler waits 50 ms."""

import os
import signal
import subprocess
import sys
import time

from tests.benchmarks import workloads
from tests.support.postgres import cluster, find_programs
from tests.support.server import INTERLOCK
from workflow_engine import handler

SECONDS = 5


@handler("work")
def wait(task):
    time.sleep(0.05)


def calls_a_second(engine, workers, threads):
    from workflow_engine.store.models import Attempt, Job, Worker

    engine.pause(handler="work")
    for _ in range(workers * threads * 2 * (SECONDS + 2) - Job.objects.count() // 2):
        engine.start("w1")
    command = [INTERLOCK, "worker", "--threads", str(threads), "--handlers", "tests.benchmarks.workers"]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(workers)]
    while Worker.objects.count() < workers:
        time.sleep(0.1)
    engine.unpause(handler="work")
    time.sleep(1)
    before, began = Attempt.objects.count(), time.perf_counter()
    time.sleep(SECONDS)
    rate = (Attempt.objects.count() - before) / (time.perf_counter() - began)
    for process in processes:
        process.send_signal(signal.SIGTERM)
        process.wait()
    return rate


def main(thread_counts):
    with cluster(find_programs(), fsync="on") as url:
        os.environ.update(DATABASE_URL=url, INTERLOCK_POOL_SIZE=str(max(thread_counts) + 1))
        with workloads.site():
            engine = workloads.engine(durable=True)
            for threads in thread_counts:
                for workers in (1, 2, 4):
                    rate, ceiling = calls_a_second(engine, workers, threads), workers * threads * 20
                    print(
                        f"{workers} x {threads:3} threads "
                        f"{rate:6.0f} calls/s, {rate / ceiling:4.0%} of {ceiling}",
                        flush=True,
                    )


if __name__ == "__main__":
    main([int(number) for number in sys.argv[1:]] or [8, 32])
