"""From a commit to 200 websocket clients, and what they cost the engine: `python -m tests.benchmarks.live`.

The server, the engine and the clients are three processes. The engine starts and ends instances as fast as it
can, and changes the one that all clients watch ten times a second, or as often as the argument says. Rounds
with and without clients alternate.
"""

import asyncio
import json
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from websockets.asyncio.client import connect

from tests.api.processes import REVIEW
from tests.support.server import Site

VIEWERS, ROUNDS, SECONDS = 200, 3, 5
CHANGES = float(sys.argv[1]) if sys.argv[1:] else 10


def be_busy(environment, orders):
    os.environ.update(environment, DJANGO_SETTINGS_MODULE="workflow_engine.site.settings")
    import django

    django.setup()
    from workflow_engine import WorkflowEngine

    engine = WorkflowEngine.durable()
    engine.publish(REVIEW)
    watched = engine.start("review", "watched")
    orders.send(watched.snapshot().last_event)
    while orders.recv():
        done, commits, began = 0, {}, time.time()
        while (now := time.time()) < began + SECONDS:
            engine.start("review").complete_task("check")
            done += 1
            if now - began > len(commits) / CHANGES:
                watched.set_variable("at", now)
                commits[now] = time.time()
        orders.send((done / SECONDS, commits))


async def watch(site, after, orders):
    """The engine's rate, every delay, and the number of the last event."""
    url = f"ws://127.0.0.1:{site.port}/ws/events/?instance=watched&after={after}"
    headers = {"Authorization": f"Token {site.accounts['viewer']['token']}"}
    sockets = [await connect(url, additional_headers=headers, proxy=None) for _ in range(VIEWERS)]
    heard = []

    async def listen(socket):
        async for message in socket:
            heard.append((time.time(), message))

    listeners = asyncio.gather(*map(listen, sockets))
    orders.send(True)
    rate, commits = await asyncio.to_thread(orders.recv)
    async with asyncio.timeout(60):
        while len(heard) < VIEWERS * len(commits):
            await asyncio.sleep(0.05)
    await asyncio.gather(*(socket.close() for socket in sockets))
    await listeners
    return rate, [at - commits[json.loads(text)["data"]["value"]] for at, text in heard], after + len(commits)


def main():
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder) / "home", **{k: v for k, v in os.environ.items() if k == "DATABASE_URL"})
        site.seed()
        orders, theirs = multiprocessing.Pipe()
        engine = multiprocessing.Process(target=be_busy, args=(site.environment, theirs), daemon=True)
        engine.start()
        try:
            site.serve("--no-worker")
            after, ratios, delays = orders.recv(), [], []
            for _ in range(ROUNDS):
                orders.send(True)
                alone, commits = orders.recv()
                watched, more, after = asyncio.run(watch(site, after + len(commits), orders))
                ratios.append(watched / alone)
                delays += more
        finally:
            engine.terminate()
            site.log.unlink(missing_ok=True)
            site.close()
    cuts = [f"{cut * 1000:.0f} ms" for cut in statistics.quantiles(delays, n=100)]
    print(f"{len(delays):,} messages to {VIEWERS} viewers: median {cuts[49]}, p95 {cuts[94]}, p99 {cuts[98]}")
    print(f"The engine's rate with viewers, over its rate without: {', '.join(f'{r:.2f}' for r in ratios)}")
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
