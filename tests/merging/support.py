from itertools import product

from tests.merging.editing import File
from workflow_engine.merging import merge_xml


def text_of(file):
    return file.text if isinstance(file, File) else file


def outcomes(base, ours, theirs):
    """The clashes, after checking that they are symmetric and that no answer leaves a fault."""
    base, ours, theirs = map(text_of, (base, ours, theirs))
    clashes = merge_xml(base, ours, theirs).clashes
    mirrored = merge_xml(base, theirs, ours).clashes
    assert len(mirrored) == len(clashes)
    known = File(ours).faults() | File(theirs).faults()
    for sides in product(("ours", "theirs"), repeat=len(clashes)):
        merge = merge_xml(base, ours, theirs, {c.id: side for c, side in zip(clashes, sides, strict=True)})
        assert merge.clashes == ()
        assert File(merge.text).faults() <= known
    return clashes


def merged(base, ours, theirs):
    """The result of a merge that must not ask."""
    assert outcomes(base, ours, theirs) == ()
    return File(merge_xml(*map(text_of, (base, ours, theirs))).text)


def both_ways(base, ours, theirs):
    return merged(base, ours, theirs), merged(base, theirs, ours)


def asked(base, ours, theirs):
    """The only clash in words, and the result of each answer."""
    (clash,) = outcomes(base, ours, theirs)
    texts = [*map(text_of, (base, ours, theirs))]
    results = [File(merge_xml(*texts, {clash.id: side}).text) for side in ("ours", "theirs")]
    return (clash.element, clash.subject, clash.ours, clash.theirs), *results
