"""Laws that hold for any edits, tried on seeded ones. INTERLOCK_MERGE_ROUNDS=10 tries ten times as many."""

import os
from functools import cache
from pathlib import Path
from random import Random

import pytest
from lxml import etree

from tests.merging.editing import LINES, File, drawn
from tests.merging.random_edits import content, nodes_of, random_edit, random_edits, with_neighbours
from tests.support.corpus import corpus_files, corpus_root
from tests.support.random_models import random_model
from workflow_engine import examples
from workflow_engine.definition.reading import decode
from workflow_engine.errors import DefinitionError
from workflow_engine.merging import Merge, merge_xml

ROUNDS = int(os.environ.get("INTERLOCK_MERGE_ROUNDS", "1"))
EXAMPLES = sorted(it for it in Path(examples.__file__).parent.glob("*.yaml") if "\nnodes:" in it.read_text())
CORPUS = [path for path in corpus_files("**/*.bpmn") if ROUNDS > 1 or path.stat().st_size < 20_000]
SOURCES = [*range(4 * ROUNDS), *EXAMPLES, *CORPUS[:: max(1, 45 // ROUNDS)]]

pytestmark = pytest.mark.parametrize("source", SOURCES, ids=lambda source: getattr(source, "name", source))


@cache
def load(source):
    if isinstance(source, int):
        return drawn(random_model(source, size=12))
    if source.suffix == ".yaml":
        return drawn(source.read_text().partition("\nlayout:")[0])
    try:
        file = File(decode(source.read_bytes()))
    except DefinitionError:
        return None
    ids = file.all("//@id")
    has_ids = len(ids) == len(set(ids)) and all(line.get("id") for line in file.root.iter(*LINES))
    return file.text if nodes_of(file) and has_ids else None


@pytest.fixture
def base(source):
    return load(source) or pytest.skip("The test's editor needs elements with ids of their own")


@pytest.fixture
def random(source):
    return Random(str(getattr(source, "name", source)))


@cache
def schema():
    return corpus_root() and etree.XMLSchema(etree.parse(corpus_root() / "xsd" / "BPMN20.xsd"))


def is_valid(text):
    return not schema() or schema().validate(File(text).root)


def indented(text):
    file = File(text)
    etree.indent(file.root, "\t")
    return file.text


def test_edits_against_none_come_through_whole(base, random):
    edited, untouched = random_edits(base, random, 5), indented(base) + "\n"
    for sides in ((edited, untouched), (untouched, edited)):
        merge = merge_xml(base, *sides)
        assert (merge.clashes, content(merge.text)) == ((), content(edited))
    for ancestor in (base, None):
        merge = merge_xml(ancestor, edited, indented(edited) + "\n")
        assert merge == Merge(edited)


def test_edits_of_different_elements_commute_and_can_be_undone_singly(base, random):
    for _ in range(2):
        mine = random_edit(base, random)
        others = (random_edit(base, random) for _ in range(5))
        if not (other := next((edit for edit in others if not edit.touched & mine.touched), None)):
            continue
        ours, theirs = mine.apply(base), other.apply(base)
        both = other.apply(ours)
        for texts, wanted in (
            ((base, ours, theirs), both),
            ((base, theirs, ours), both),
            ((ours, both, base), theirs),
        ):
            merge = merge_xml(*texts)
            assert merge.clashes == (), (mine, other)
            assert content(merge.text, layout=False) == content(wanted, layout=False), (mine, other)


def test_edits_of_the_same_elements_leave_a_sound_file_whatever_the_answers(base, random):
    for ancestor in (base, base, None):
        file = File(base)
        near = sorted(with_neighbours(file, {random.choice(nodes_of(file)).get("id")}))
        ours, theirs = (random_edits(base, random, 3, near) for _ in range(2))
        known = File(ours).faults() | File(theirs).faults()
        clashes, mirrored = (
            merge_xml(ancestor, *sides).clashes for sides in ((ours, theirs), (theirs, ours))
        )
        assert bool(clashes) == bool(mirrored)
        if len(clashes) == len(mirrored) == 1 and ancestor:
            assert (clashes[0].ours is None, clashes[0].theirs is None) == (
                mirrored[0].theirs is None,
                mirrored[0].ours is None,
            )
        for _ in range(2):
            choices = {}
            while (merge := merge_xml(ancestor, ours, theirs, choices)).clashes:
                choices |= {clash.id: random.choice(["ours", "theirs"]) for clash in merge.clashes}
            assert File(merge.text).faults() <= known
            assert is_valid(merge.text) or not (is_valid(ours) and is_valid(theirs)), schema().error_log
