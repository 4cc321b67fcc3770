"""How long the checks take: `python -m tests.benchmarks.checks`."""

from statistics import median
from time import process_time

from tests.analysis.drawing import TIMER, model, service
from tests.support.random_models import random_model
from workflow_engine.analysis import check
from workflow_engine.definition import ProcessDefinition

ROUNDS = 7
WAYS = range(10)


def ten_ways(split="and1", join="and2", condition=lambda way: "", *more, **nodes):
    """Ten branches of ten nodes, each with a decision and a loop."""
    chains = [f"start -> {split}", f"{join} -> end", *more]
    for n in WAYS:
        chains += [
            f"{split} -{condition(n)}> a{n} -> b{n} -> xor{n} -[x{n} > 5]-> c{n} -> d{n} -> xor_merge{n}",
            f"xor{n} -[else]-> e{n} -> xor_merge{n} -> f{n} -> xor_again{n} -[else]-> g{n} -> {join}",
            f"xor_again{n} -[again{n}]-> b{n}",
        ]
    return model(*chains, **{f"a{n}": service() for n in WAYS}, **nodes)


def with_timeouts(**end):
    timers = {f"late{n}": {"attached_to": f"a{n}", **TIMER} for n in WAYS}
    return ten_ways(
        "and1", "and2", lambda way: "", *(f"{name} -> end2" for name in timers), **timers, end2=end
    )


MODELS = {
    "ten-way parallel split": ten_ways,
    "ten-way inclusive split": lambda: ten_ways("or1", "or2", lambda way: f"[wanted{way}]-"),
    "ten-way parallel split, each branch may terminate": lambda: with_timeouts(terminate=True),
    "ten-way parallel split, each branch may deadlock the join": with_timeouts,
    "ten-way parallel split into an exclusive merge": lambda: ten_ways("and1", "xor_all"),
    "random model": lambda: ProcessDefinition.from_yaml(random_model(1, size=300)),
}


def milliseconds(definition):
    began = process_time()
    check(definition)
    return (process_time() - began) * 1000


if __name__ == "__main__":
    for name, build in MODELS.items():
        # A fresh definition each time, so that its structure is checked within the measurement too.
        took = median(milliseconds(build()) for _ in range(ROUNDS))
        definition = build()
        codes = ", ".join(sorted({problem.code for problem in check(definition)})) or "no findings"
        print(f"{took:7.1f} ms  {len(definition.graph.nodes):4} nodes  {name}: {codes}")
