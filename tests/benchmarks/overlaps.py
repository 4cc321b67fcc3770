"""Counts what overlaps in tidied diagrams, and after a step is added: `python -m tests.benchmarks.overlaps`.

It takes the examples, and the BPMN files of the corpus if INTERLOCK_CORPUS is set.
"""

import argparse
import random
import shutil
from collections import Counter, defaultdict
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

from tests.support.additions import additions
from tests.support.browser import NAMES, QUIET
from tests.support.corpus import corpus_files
from tests.support.overlaps import NO_OVERLAP, ROOT, Canvas, examples
from workflow_engine.definition import ProcessDefinition
from workflow_engine.errors import DefinitionError


class Tally:
    def __init__(self, verbose):
        self.columns = defaultdict(Counter)
        self.verbose = verbose

    def note(self, column, name, row, detail=""):
        self.columns[column][row] += 1
        if self.verbose:
            print(f"{name}: {row} {detail}"[:240], flush=True)

    def add(self, column, name, found):
        counts = self.columns[column]
        counts["diagrams"] += 1
        counts["diagrams with an overlap"] += any(kind != NO_OVERLAP for kind, *_ in found)
        for kind, *ids in found.elements():
            if kind == NO_OVERLAP:
                counts["crossings (no overlap)"] += 1
            else:
                counts["overlaps"] += 1
                self.note(column, name, f"  {kind}", ids)

    def print(self):
        rows = {row for counts in self.columns.values() for row in counts}
        first = ["diagrams", "diagrams with an overlap", "overlaps"]
        print(f"{'':32}" + "".join(f"{column:>18}" for column in self.columns))
        for row in first + sorted(rows - set(first)):
            print(f"{row:32}" + "".join(f"{counts[row]:18}" for counts in self.columns.values()))


def count(canvas, tally, group, name, source):
    tidied, added = f"{group}, tidied", f"{group}, added"
    try:
        definition = ProcessDefinition.from_source(source)
        xml = canvas.with_layout(definition.source if definition.format == "bpmn" else definition.to_bpmn())
        before, drawn = canvas.measure(xml)
    except (DefinitionError, Error) as error:
        return tally.note(tidied, name, "files that do not open", error)
    try:
        found, kept = canvas.measure(canvas.tidy(xml))
    except Error as error:
        tally.note(tidied, name, "files that cannot be tidied", error)
    else:
        tally.add(tidied, f"{name}, tidied", found)
        for id_ in (id_ for id_ in drawn if kept.get(id_) != drawn[id_]):
            tally.note(tidied, name, "elements lost or restyled", id_)
    try:
        for way, beside, changed in additions(xml):
            if beside not in drawn:
                continue  # No diagram of the file shows that process.
            found, now = canvas.measure(canvas.with_layout(changed))
            tally.add(added, f"{name}, {way}", found - before)
            if "added" not in now:
                tally.note(added, f"{name}, {way}", "steps that are not drawn")
    except DefinitionError as error:
        tally.note(added, name, "files whose YAML is refused", error)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, help="take this many files of the corpus, the same each time")
    parser.add_argument("--checkout", type=Path, default=ROOT, help="measure the scripts of another checkout")
    parser.add_argument("--verbose", action="store_true", help="name each overlap")
    options = parser.parse_args()
    corpus = corpus_files("**/*.bpmn")
    if options.sample is not None:
        corpus = random.Random(0).sample(corpus, min(options.sample, len(corpus)))
    tally = Tally(options.verbose)
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, NAMES)))
        canvas = Canvas(playwright.chromium.launch(executable_path=program, args=QUIET), options.checkout)
        for group, paths in (("examples", examples()), ("corpus", corpus)):
            for path in paths:
                count(canvas, tally, group, path, path.read_bytes())
    tally.print()


if __name__ == "__main__":
    main()
