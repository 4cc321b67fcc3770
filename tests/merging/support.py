from tests.merging.editing import File
from workflow_engine.merging import merge_xml


def text_of(file):
    return file.text if isinstance(file, File) else file


def checked(base, ours, theirs, choices=None):
    """A merge whose result has no fault that both sides lack."""
    base, ours, theirs = map(text_of, (base, ours, theirs))
    merge = merge_xml(base, ours, theirs, choices or {})
    file = File(merge.text)
    if faults := file.faults():
        assert faults <= File(ours).faults() | File(theirs).faults()
    return file, merge.clashes


def merged(base, ours, theirs):
    """The result of a merge that must not ask."""
    file, clashes = checked(base, ours, theirs)
    assert clashes == ()
    return file


def both_ways(base, ours, theirs):
    return merged(base, ours, theirs), merged(base, theirs, ours)


def asked(base, ours, theirs):
    """The only clash in words, and the result of each answer."""
    if_ours, (clash,) = checked(base, ours, theirs)
    if_theirs, left = checked(base, ours, theirs, {clash.id: "theirs"})
    assert left == ()
    assert len(checked(base, theirs, ours)[1]) == 1
    return (clash.element, clash.subject, clash.ours, clash.theirs), if_ours, if_theirs
