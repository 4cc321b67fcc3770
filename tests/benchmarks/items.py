"""W3 at growing sizes, on a worker, while small instances pass by. DATABASE_URL selects PostgreSQL."""

import sys
import threading
import time
from statistics import median

from tests.benchmarks import workloads
from workflow_engine.runtime.worker import Worker


def seconds_until_completed(instance, meanwhile):
    began = time.perf_counter()
    while not instance.state.ended:
        meanwhile()
    return time.perf_counter() - began


def main(sizes):
    with workloads.site():
        engine = workloads.engine(durable=True)
        worker = Worker(engine)
        thread = threading.Thread(target=worker.run)
        thread.start()
        before = None
        for size in sizes:
            small = []

            def pass_by(small=small):
                began = time.perf_counter()
                seconds_until_completed(engine.start("w1"), lambda: time.sleep(0.02))
                small.append(time.perf_counter() - began)
                time.sleep(0.1)

            seconds = seconds_until_completed(
                engine.start("w3", variables={"items": list(range(size))}), pass_by
            )
            growth = f"{seconds / before:5.1f} times the last" if before else ""
            print(
                f"{size:8,} items {seconds:7.1f} s {growth:22} "
                f"W1 meanwhile: median {median(small):.2f} s, longest {max(small):.2f} s",
                flush=True,
            )
            before = seconds
        worker.stop()
        thread.join()


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1_000, 10_000, 100_000])
