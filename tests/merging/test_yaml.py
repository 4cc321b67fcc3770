from random import Random

import pytest

from tests.yaml_text import authors
from tests.yaml_text.test_rewrite import TABLE, TEXT, changed
from workflow_engine import DefinitionError
from workflow_engine.decisions import read_definition
from workflow_engine.merging import merge_comments, merge_xml, merge_yaml
from workflow_engine.yaml_text import rewrite

LABEL = [('"Check"', '"Look"')]
NEW_STEP = [("    - {id: c,", "    - {id: n, kind: task}  # new\n    - {id: c,"), ("wait->c", "wait->n->c")]
NO_WAIT = [
    ("    - {id: wait, kind: catch, timer: 2d}\n", ""),
    ("    # - {id: old, kind: task}\n", ""),
    ("->wait", ""),
]
TYPO = [("kind: user-task", "kind: user-task\n      gruops: [a]")]
NEW_RULE = [("rules:\n", "rules:\n  - {when: ['< 1', tin], then: [xs]}  # new\n")]
NEW_COLUMN = [("net\n", "net\n  - land\n"), (", gold", ", uk, gold"), ("10', '-'", "10', fr, '-'")]
BRANCHES = """\
id: p
nodes: [{id: g, kind: exclusive_gateway}, {id: a, kind: end}, {id: b, kind: end}]
edges:
  - {source: g, target: a, condition: x > 100}  # large
  - {source: g, target: a, condition: x < 0}  # negative
"""
ONE = TEXT.removesuffix("# The end\n")
SEVERAL = f"{ONE}---\n# The other\nid: other\nnodes: [{{id: a, kind: start}}]\n"


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        (TEXT, LABEL, NEW_STEP),
        (TEXT, LABEL, [("kind: user-task", "kind: user-task\n      groups: clerks  # for now")]),
        (TEXT, LABEL, [("# keep it short", "# two words at most")]),
        (TEXT, LABEL, [("id: b ", "id: check "), ("->b->", "->check->")]),
        (TEXT, LABEL, [("\n    ", "\n  ")]),
        (TEXT, NEW_STEP, [("\n", "\r\n")]),
        (TEXT, [("   # by hand", "")], [("# The end\n", "# The end\n# Really\n")]),
        (TEXT, [("{kind: start, id: a,", "{id: a, kind: start,")], [("No # comment", "Go")]),
        (
            TEXT,
            NEW_STEP,
            [
                ("    - {id: wait", "    - {id: m, kind: task}\n    - {id: wait"),
                ("->b", "->m->b"),
                ("    # - {id: old, kind: task}\n", ""),
            ],
        ),
        (TEXT, NO_WAIT, LABEL),
        (TEXT, TYPO, NEW_STEP),
        (TEXT, [("kind: user-task", "kind: user-ta")], LABEL),
        (TEXT, [("# The end", "    - c -> nowhere\n# The end")], LABEL),
        (TEXT, [("{id: c, kind: end}", "{id: c, kind: end}\n    - {id: c, kind: task}")], LABEL),
        (BRANCHES, [("  - {source: g, target: a, condition: x > 100}  # large\n", "")], [("x < 0", "x < 1")]),
        (BRANCHES, [("a, condition: x > ", "b, condition: x > ")], [("100", "200")]),
        (SEVERAL, LABEL, [("id: other", "id: another")]),
        (SEVERAL, [("[{id: a, kind: start}]\n", "[{id: a, kind: start}]\n---\nid: third\n")], LABEL),
        (TABLE, NEW_RULE, [("[l]", "[xl]")]),
        (TABLE, [("gold", "silver")], [("then: s", "then: m")]),
        (TABLE, NEW_COLUMN, [("[l]", "[xl]")]),
        (TABLE, [("id: price", "id: cost")], NEW_RULE),
        (TABLE, [("- amount ", "- total ")], NEW_RULE),
        (TABLE, [("id: price", "id: price\nhit: first")], NEW_RULE),
        (TABLE + "layout: [1, 2, 180, 80]\n", [("[1, 2", "[5, 2")], NEW_RULE),
    ],
)
def test_separate_edits_merge_and_the_text_stays_as_it_was_written(base, ours, theirs):
    sides = changed(base, *ours), changed(base, *theirs)
    for first, second in (sides, sides[::-1]):
        merge = merge_yaml(base, first, second)
        assert (merge.text, merge.clashes) == (changed(sides[0], *theirs), ())


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "values"),
    [
        (TEXT, LABEL, [('"Check"', "'Examine'")], ("Look", "Examine")),
        (TEXT, NO_WAIT, [("2d", "3d")], (None, "3d")),
        (TABLE, [("gold", "tin")], [("gold", "iron")], ("tin", "iron")),
        (changed(TEXT, *TYPO), [("[a]", "many")], [("[a]", "few")], ("many", "few")),
        (TEXT, [("2d", "2d, lable: x")], NO_WAIT, ("lable", None)),
        (TABLE, [*NEW_COLUMN, ("id: price", "id: price\nhit: first")], NEW_RULE, ("land", "tin")),
    ],
)
def test_a_clash_shows_both_values_and_either_can_be_chosen(base, ours, theirs, values):
    sides = {"ours": changed(base, *ours), "theirs": changed(base, *theirs)}
    (clash,) = merge_yaml(base, *sides.values()).clashes
    for shown, value in zip((clash.ours, clash.theirs), values, strict=True):
        assert shown is None if value is None else value in shown
    for side, text in sides.items():
        merge = merge_yaml(base, *sides.values(), {clash.id: side})
        assert merge.clashes == () and merge.text == merge_yaml(base, *sides.values(), default=side).text
        assert merge.text == text or "lable" in merge.text + text


def test_a_rule_that_one_side_adds_gets_a_cell_in_the_others_new_column():
    text = merge_yaml(TABLE, changed(TABLE, *NEW_COLUMN), changed(TABLE, *NEW_RULE)).text
    assert text == changed(TABLE, *NEW_COLUMN, *NEW_RULE, ("'< 1', ", "'< 1', '-', "))


def test_two_steps_put_into_one_flow_are_not_run_side_by_side_unasked():
    other = [(old, new.replace("id: n", "id: m").replace(">n-", ">m-")) for old, new in NEW_STEP]
    merge = merge_yaml(TEXT, changed(TEXT, *NEW_STEP), changed(TEXT, *other))
    assert len(read_definition(merge.text).graph.outgoing["wait"]) == 1


def test_two_new_steps_with_one_id_keep_their_own_comments():
    base = "id: p\nnodes:\n  - {id: a, kind: start}\n"
    ours, theirs = (f"{base}  - {{id: b, kind: task, label: {it}}}  # {it}\n" for it in "XY")
    assert merge_yaml(base, ours, theirs).text == ours + "  - {id: b_2, kind: task, label: Y}  # Y\n"


def test_processes_of_one_file_may_use_the_same_ids():
    ours = changed(SEVERAL, ("id: a, label", "id: first, label"), ("- a->", "- first->"))
    theirs = changed(SEVERAL, label := ("a, kind: start", "a, kind: start, label: Go"))
    assert merge_yaml(SEVERAL, ours, theirs).text == changed(ours, label)
    (clash,) = merge_yaml(SEVERAL, ONE, theirs).clashes
    assert (clash.subject, clash.ours) == ("The process 'other'", None)
    assert merge_yaml(SEVERAL, ONE, theirs, {clash.id: "theirs"}).text == theirs


def test_a_comment_that_both_changed_is_kept_twice():
    ours, theirs = (changed(TEXT, ("by hand", f"by {it}"), ("it begins", f"{it} begins")) for it in "XY")
    text = merge_yaml(TEXT, ours, theirs).text
    assert "    # Where X begins\n    # Where Y begins\n    - {kind" in text
    assert "- id: b   # by X   # by Y\n" in text


def test_a_new_comment_outlives_a_subject_that_the_other_side_removed():
    ours, theirs = changed(TEXT, ("2d}", "2d}  # ask legal")), changed(TEXT, *NO_WAIT)
    assert merge_yaml(TEXT, ours, theirs).text == theirs + "# About 'wait', which was removed: ask legal\n"
    stored = merge_comments(TEXT, ours, theirs)
    assert rewrite(stored, read_definition(theirs)) == (theirs, ["# - {id: old, kind: task}", "# ask legal"])


def test_both_sides_add_the_file():
    merge = merge_yaml(None, changed(TEXT, *LABEL), changed(TEXT, ("claims\n", "claims\nversion: '2'\n")))
    assert [(clash.ours, clash.theirs) for clash in merge.clashes] == [("Look", "Check")]
    assert merge.text == changed(TEXT, *LABEL, ("claims\n", "claims\nversion: '2'\n"))


def test_an_anchor_that_one_side_removes_still_serves_the_other():
    base = "id: p\nnodes:\n  - {id: a, kind: user_task, groups: &all [x, y]}\n"
    text = merge_yaml(
        base, base.replace("&all ", ""), base + "  - {id: b, kind: user_task, groups: *all}\n"
    ).text
    assert read_definition(text).graph.nodes["b"].groups == ["x", "y"]


@pytest.mark.parametrize("theirs", ["id: [claims", "- a list", "", TABLE])
def test_what_is_no_definition_of_the_same_kind_is_refused(theirs):
    with pytest.raises(DefinitionError):
        merge_yaml(TEXT, changed(TEXT, *LABEL), theirs)


@pytest.mark.parametrize(
    ("base", "theirs", "kept"),
    [
        ("", changed(TEXT, ("by hand", "slow")), "- id: b   # by hand   # slow"),
        (TEXT, "", "# mine"),
        (TEXT, "id: [broken  # theirs", "# theirs"),
        ("{ broken", changed(TEXT, ("2d}", "2d}  # theirs")), "2d}  # theirs"),
        (TEXT, changed(TEXT, ('"Check"', "Other"), ("2d}", "2d}  # theirs")), "2d}  # theirs"),
        (TEXT, "just text # theirs", "theirs"),
    ],
)
def test_stored_comments_merge_whatever_the_texts_are(base, theirs, kept):
    text = merge_comments(base, changed(TEXT, *LABEL, ("end}", "end}  # mine")), theirs)
    assert kept in text and "mine" in text


@pytest.mark.parametrize("seed", authors.SEEDS)
def test_random_edits_merge_as_they_do_in_xml_and_lose_no_comment(seed):
    random = Random(seed)
    data = authors.table(random) if seed % 4 == 0 else authors.process(seed, 20)
    base = authors.commented(random.choice(authors.STYLES[: 4 if "rules" in data else 5])(data), random)
    sides = []
    for who in ("ours", "theirs"):
        text, _ = rewrite(base, read_definition(authors.STYLES[0](authors.edited(data, random, who))))
        sides.append(authors.commented(text, random, who))
    default = random.choice(["ours", "theirs"])
    merge = merge_yaml(base, *sides, default=default)
    ours, theirs, was = (set(authors.comments(text)) for text in (*sides, base))
    for text in (merge.text, merge_comments(base, *sides)):
        assert all(comment[2:] in text for comment in (ours | theirs) - was)
        assert len(authors.comments(text)) == len(set(authors.comments(text)))
    if "rules" not in data:
        as_xml = merge_xml(*(read_definition(text).to_bpmn() for text in (base, *sides)), default=default)
        assert len(merge.clashes) == len(as_xml.clashes)
        assert read_definition(merge.text).to_yaml() == read_definition(as_xml.text).to_yaml()


def test_two_positions_for_one_shape_clash():
    base = "id: p\nnodes: [{id: a, kind: user_task}]\nlayout:\n  a: [10, 10, 100, 80]\n"
    ours, theirs = (base.replace("[10,", f"[{x},") for x in (20, 30))
    [clash] = merge_yaml(base, ours, theirs).clashes
    settled = merge_yaml(base, ours, theirs, {clash.id: "theirs"})
    assert (settled.text, settled.clashes) == (theirs, ())


@pytest.mark.parametrize(
    "setting",
    ["due: %s", "due: 9d, remind: [%s]", "due: 9d, escalate: {groups: [g], after: %s}", "timer: %s"],
)
def test_times_that_are_stated_in_different_ways_are_not_mixed(setting):
    def process(time):
        kind = "catch" if "timer" in setting else "user_task"
        return f"id: p\nnodes: [{{id: t, kind: {kind}, {setting % time}}}]\n"

    def node(text):
        return read_definition(text).graph.nodes["t"]

    days, hours = "{working_days: 2, calendar: DE}", "{working_hours: 2, calendar: DE}"
    for times in (("1d", "2d", days), ("1d", days, hours)):
        base, ours, theirs = map(process, times)
        merge = merge_yaml(base, ours, theirs)
        [clash] = merge.clashes
        assert node(merge.text) == node(ours)
        assert node(merge_yaml(base, ours, theirs, {clash.id: "theirs"}).text) == node(theirs)
