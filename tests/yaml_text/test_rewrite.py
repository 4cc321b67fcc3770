from difflib import ndiff
from random import Random

import pytest

from tests.yaml_text import authors
from workflow_engine.decisions import read_definition
from workflow_engine.yaml_text import rewrite

TEXT = """\
# Claims, as agreed with the auditors
name:   'Claims'
id: claims

nodes:
    # Where it begins
    - {kind: start, id: a, label: "No # comment"}

    # The work

    - id: b   # by hand
      label: "Check"  # keep it short
      kind: user-task
      description: |
        # Not a comment

        Look twice.
    # - {id: old, kind: task}
    - {id: wait, kind: catch, timer: 2d}
    - {id: c, kind: end}
edges:
    - a->b->wait->c  # the only way
# The end
"""
TABLE = """\
id: price
inputs:
  - amount  # net
  # From the CRM
  - {expression: tier}
outputs: [size]
rules:
  # Small ones
  - {when: ["< 10", gold], then: s}
  - when: ['>= 10', '-']  # the rest
    then: [l]
"""


def changed(text, *replacements):
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return text


def rewritten(previous, wanted):
    """Goes through XML, as an edit on the canvas does."""
    definition = read_definition(wanted)
    xml = definition.to_dmn() if hasattr(definition, "to_dmn") else definition.to_bpmn()
    return rewrite(previous, read_definition(xml))


@pytest.mark.parametrize(
    ("text", "replacements"),
    [
        (TEXT, []),
        (TEXT, [('"Check"', '"Check it"')]),
        (TEXT, [("'Claims'", "'Bob''s claims'")]),
        (TEXT, [("{id: c, kind: end}", "{id: c, kind: end, label: 'Done, at last'}")]),
        (TEXT, [("id: b ", "id: check "), ("->b->", "->check->")]),
        (TEXT, [("    - {id: c,", "    - {id: n, kind: task}\n    - {id: c,"), ("wait->c", "wait->n->c")]),
        (TEXT, [("timer: 2d", "timer: {duration: 3d}")]),
        (TEXT, [("Look twice.", "Look thrice."), (": |", ": |-")]),
        (TEXT, [("id: claims", "id: refunds")]),
        (TABLE, []),
        (TABLE, [('"< 10"', '"< 20"')]),
        (TABLE, [("- amount ", "- total ")]),
        (TABLE, [("rules:\n", "rules:\n  - {when: [< 1, tin], then: [xs]}\n")]),
        (TABLE, [("net\n", "net\n  - land\n"), (", gold", ", uk, gold"), ("10', '-'", "10', fr, '-'")]),
    ],
)
def test_only_the_lines_of_an_edit_change(text, replacements):
    wanted = changed(text, *replacements)
    assert rewritten(text, wanted) == (wanted, [])


@pytest.mark.parametrize(
    ("mark", "end", "last"), [("\ufeff", "\r\n", "\r\n"), ("", "\r", "\r"), ("", "\n", "")]
)
def test_line_ends_stay(mark, end, last):
    previous = mark + TABLE.rstrip().replace("\n", end) + last
    assert rewritten(previous, TABLE.replace("gold", "tin"))[0] == previous.replace("gold", "tin")


def test_comments_follow_an_id_that_changes_on_the_canvas():
    xml = read_definition(TEXT).to_bpmn().replace('"b"', '"check"').replace('"Check"', '"Other"')
    text, dropped = rewrite(TEXT, read_definition(xml))
    assert dropped == [] and '- id: check   # by hand\n      label: "Other"  # keep it short' in text
    assert "- {id: a_to_b, source: a, target: check}  # the only way" in text


def test_comments_go_with_their_subject_but_a_heading_stays():
    wanted = "id: claims\nname: Claims\nnodes: [{kind: start, id: a}, {id: c, kind: end}]\nedges: [a -> c]"
    text, dropped = rewritten(TEXT, wanted)
    assert dropped == ["# by hand", "# keep it short", "# - {id: old, kind: task}"]
    assert "\n\n    # The work\n\n    - {id: c, kind: end}\nedges:\n    - a->c  # the only way\n" in text
    assert rewritten(TEXT, changed(TEXT, ('label: "Check"', "")))[1] == ["# keep it short"]
    assert rewritten(TABLE, changed(TABLE, ('- {when: ["< 10", gold], then: s}', "")))[1] == ["# Small ones"]


def test_a_comment_does_not_pass_to_a_step_that_replaces_its_own():
    text = "id: p\nnodes:\n- {id: a, kind: start}\n- {id: b, kind: task, label: B}  # mine\nedges: [a -> b]\n"
    wanted = changed(text, ("id: b", "id: c"), ("label: B", "label: C"), ("-> b", "-> c"))
    assert rewritten(text, wanted) == (changed(wanted, ("  # mine", "")), ["# mine"])


def test_comments_follow_a_rule_that_moves_and_a_node_that_goes_into_a_subprocess():
    first = '  # Small ones\n  - {when: ["< 10", gold], then: s}\n'
    wanted = changed(TABLE, (first, "")) + first
    assert rewritten(TABLE, wanted) == (wanted, [])
    text = "id: p\nnodes:\n  # mine\n  - {id: b, kind: task}\n"
    wanted = changed(
        text, ("\n  ", "\n      "), ("nodes:", "nodes:\n  - id: s\n    kind: subprocess\n    nodes:")
    )
    assert rewritten(text, wanted) == (wanted, [])


def test_a_comment_never_becomes_part_of_a_value():
    text, _ = rewritten("id: p\nname: a  # mine\n      # next\nnodes: []\n", 'id: p\nname: "a\\n\\nb"\n')
    assert text == "id: p\nname: |-  # mine\n  a\n\n  b\n# next\nnodes: []\n"


def test_anchors_stay_until_an_edit_tells_their_users_apart():
    text = """\
id: p
nodes:
  - &first {id: a, kind: service_task, handler: h, retry: &retry {backoff: 5s}}
  - {id: b, kind: service_task, handler: h, retry: *retry}  # mine
  - {<<: *first, id: c}
"""
    assert rewritten(text, wanted := changed(text, ("id: b,", "id: d,")))[0] == wanted
    plain = read_definition(text).to_yaml()
    for wanted in (
        plain.replace("5s", "9s", 1),
        "".join(x for x in plain.splitlines(True) if "id: a" not in x),
    ):
        result, dropped = rewritten(text, wanted)
        assert read_definition(result).to_yaml() == wanted and "}  # mine" in result and dropped == []


def test_positions_that_the_text_gives_follow_the_diagram():
    text = "id: p\nnodes: [{id: a, kind: task}, {id: b, kind: task}]\nlayout:\n  a: [1, 2, 100, 80]\n"
    wanted = changed(text, ("[1,", "[50,"))
    assert rewritten(text, wanted + "  b: [300, 2, 100, 80]\n")[0] == wanted


def test_the_comments_of_a_text_that_is_not_yaml_are_reported():
    assert rewritten("id: [p  # mine", "id: p\nname: P\n") == ("id: p\nname: P\n", ["# mine"])


@pytest.mark.parametrize("seed", authors.SEEDS)
def test_random_edits_keep_their_meaning_and_account_for_every_comment(seed):
    random = Random(seed)
    data = authors.table(random) if seed % 4 == 0 else authors.process(seed)
    style = random.choice(authors.STYLES[: 4 if "rules" in data else 5])
    previous, wanted = authors.commented(style(data), random), style(authors.edited(data, random, "x"))
    text, dropped = rewritten(previous, wanted)
    assert read_definition(text).to_yaml() == read_definition(wanted).to_yaml()
    assert authors.comments(text + "".join(dropped)) == authors.comments(previous)

    def removed(old, new):
        return sum(line[0] == "-" for line in ndiff(old.splitlines(), new.splitlines()))

    assert removed(previous, text) <= removed(style(data), wanted) + 8
