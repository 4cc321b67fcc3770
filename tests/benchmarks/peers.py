"""Interlock beside SpiffWorkflow and DBOS. Runs are interleaved, and only ratios within one run count."""

import json
import os
import subprocess
import sys
from contextlib import nullcontext
from statistics import median

from tests.support.postgres import cluster, find_programs

ROUNDS = 3
RACES = [
    *((f"{w.upper()} in memory, inline handlers", w, "memory-inline", "spiff memory") for w in ("w1", "w2")),
    *((f"{w.upper()} in memory, once handlers", w, "memory", "spiff memory") for w in ("w1", "w2")),
    *((f"{w.upper()} on SQLite, inline handlers", w, "inline", "spiff waits") for w in ("w1", "w2")),
    ("W1 on SQLite, once handlers", "w1", "once", "spiff every"),
    ("W1 on PostgreSQL, once handlers", "w1", "once", "dbos threads"),
]


def run(contender, workload, mode, postgres):
    with cluster(find_programs(), fsync="on") if postgres else nullcontext("") as url:
        command = [sys.executable, "-m", "tests.benchmarks.contenders", contender, workload, mode]
        return json.loads(
            subprocess.check_output(command, env={**os.environ, "DATABASE_URL": url}).splitlines()[-1]
        )


def main(only=""):
    print(f"{'':36}{'Interlock':>12}{'peer':>10}{'ratio':>8}  (lowest to highest)   kB per instance")
    for title, workload, mode, peer in RACES:
        if only not in title:
            continue
        name, peer_mode = peer.split()
        pairs = [
            (run("interlock", workload, mode, name == "dbos"), run(name, workload, peer_mode, name == "dbos"))
            for _ in range(ROUNDS)
        ]
        ratios = sorted(ours["per_s"] / theirs["per_s"] for ours, theirs in pairs)
        ours, theirs = (median(pair[side]["per_s"] for pair in pairs) for side in (0, 1))
        stored = " against ".join(f"{side['bytes'] / 1000:.1f}" for side in pairs[0] if side["bytes"])
        spread = f"({ratios[0]:.1f} to {ratios[-1]:.1f})"
        print(
            f"{title:36}{ours:10.0f}/s{theirs:8.0f}/s{median(ratios):8.1f}  {spread:22}{stored:20}{peer}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
