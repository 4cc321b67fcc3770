"""How long a merge of two edits takes in a large model: `python -m tests.benchmarks.merging`."""

import statistics
import time

from tests.benchmarks.editing import model
from tests.merging.editing import File, drawn
from workflow_engine import ProcessDefinition
from workflow_engine.merging import merge_xml, merge_yaml

ROUNDS = 15


def main():
    base = drawn(model(300))
    cases = {
        "two names": (File(base).set("t0_0", name="A"), File(base).set("t5_5", name="B")),
        "both ends of a flow moved": (File(base).move("t0_0", 0, 200), File(base).move("t0_1", 0, -200)),
        "a new step, and a new id": (File(base).insert("n", "t0_0_to_t0_1"), File(base).rename("t0_1", "m")),
        "a deletion against an edit": (File(base).cut_out("t0_1"), File(base).set("t0_1", name="A")),
    }
    texts = {name: (ours.text, theirs.text) for name, (ours, theirs) in cases.items()}
    ours, theirs = texts["two names"]
    texts["two names, one file written anew"] = ours, theirs.replace('"/>', '" />').replace("  ", "\t")
    print(f"{len(base) / 1000:.0f} kB, median processor time of {ROUNDS} merges")
    for name, sides in texts.items():
        measure(name, merge_xml, base, *sides)
    text = "# A comment\n" + ProcessDefinition.from_yaml(model(300)).to_yaml()
    sides = text.replace("Step t0_0", "A"), text.replace("Step t5_5", "B")
    measure("two names, as YAML", merge_yaml, text, *sides)


def measure(name, merge, *texts):
    times = []
    for _ in range(ROUNDS):
        began = time.process_time()
        merge(*texts)
        times.append(time.process_time() - began)
    print(f"{name}: {statistics.median(times) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
