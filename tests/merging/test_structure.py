"""Adding, deleting, renaming, reconnecting and reordering."""

import pytest

from tests.merging.editing import File, drawn
from tests.merging.support import asked, both_ways, merged
from workflow_engine.definition import ProcessDefinition, merge_into_bpmn
from workflow_engine.definition.bpmn import editing
from workflow_engine.definition.bpmn.xml import BPMN, INTERLOCK

YAML = """
id: order
nodes:
  - {id: start, kind: start}
  - {id: a, kind: service_task, label: Check, handler: check}
  - {id: b, kind: service_task, label: Book, handler: book}
  - {id: late, kind: boundary, attached_to: b, timer: {duration: 1h}}
  - {id: c, kind: service_task, label: Confirm, handler: confirm, requires: [b]}
  - {id: which, kind: exclusive_gateway, label: Which}
  - {id: x, kind: task}
  - {id: y, kind: task}
  - {id: z, kind: task}
  - {id: w, kind: task}
  - id: sub
    kind: subprocess
    label: Pack
    nodes: [{id: inner, kind: task, label: Wrap}, {id: inner2, kind: task}]
    edges: [inner -> inner2]
  - {id: other, kind: subprocess, label: Send, nodes: [{id: post, kind: task}]}
  - {id: paid, kind: receive_task, message: paid}
edges:
  - start -> a -> b -> c -> which
  - late -> x
  - {source: which, target: x, condition: n > 3}
  - {source: which, target: y, condition: n > 2}
  - {source: which, target: z, condition: n > 1}
  - {source: which, target: w, condition: n > 0}
"""
BASE = drawn(YAML)


def base():
    return File(BASE)


def typed(*changes):
    text = YAML
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return File(merge_into_bpmn(ProcessDefinition.from_yaml(text, strict=False), BASE))


def path(file, start="start"):
    ids = [start]
    while len(ends := file.all("//bpmn:sequenceFlow[@sourceRef=$id]/@targetRef", id=ids[-1])) == 1:
        ids += ends
    return " ".join(ids)


def branches(file):
    return "".join(file.all("//bpmn:sequenceFlow[@sourceRef='which']/@targetRef"))


def ordered(order):
    return base().put_last(*(f"which_to_{end}" for end in order))


def process(file):
    return ProcessDefinition.from_bpmn(file.text).process


@pytest.mark.parametrize("delete", [File.delete, File.cut_out])
def test_delete_against_edit_is_one_clash_for_all_that_goes_with_the_element(delete):
    ours, theirs = delete(base(), "b"), base().set("b", name="Reserve").set("late_to_x", name="too late")
    clash, deleted, kept = asked(BASE, ours, theirs)
    assert clash[:3] == ("b", "'Book'", None)
    assert "name: Reserve" in clash[3]
    assert "name: too late" in clash[3]
    assert process(deleted) == process(ours)
    assert process(kept) == process(theirs)


def new_default(file):
    return file.set("which", default="which_to_x")


@pytest.mark.parametrize(
    ("deleted", "edit", "shown"),
    [
        ("y", lambda f: f.connect("z", "y"), "with the flow from 'z' to 'y'"),
        ("y", lambda f: f.reconnect("late_to_x", "late", "y"), "with the flow from 'late' to 'y'"),
        ("a", lambda f: f.add("oops", "boundaryEvent", attachedToRef="a", name="Oops"), "with 'Oops'"),
        ("sub", lambda f: f.add("tape", parent="sub", name="Tape"), "with 'Tape'"),
        ("sub", lambda f: f.put_in("y", "sub"), "with 'y'"),
        ("sub", lambda f: f.set("inner", name="Box"), "'Wrap' changed (name: Box)"),
        ("a", lambda f: f.set("c", interlock__requires="b a"), "used by 'Confirm'"),
        ("a", lambda f: f.set("c", interlock__verifies="a"), "used by 'Confirm'"),
        ("which_to_x", new_default, "used by 'Which'"),
        ("y", lambda f: f.rename("y", "why"), "id: why"),
    ],
)
def test_deleting_what_the_other_has_built_on_clashes(deleted, edit, shown):
    ours, theirs = base().delete(deleted), edit(base())
    clash, gone, kept = asked(BASE, ours, theirs)
    assert clash[2:] == (None, shown)
    assert deleted not in gone
    assert set(ours.flows()) - {"which>y"} == set(gone.flows()) - {"which>y"}
    assert process(kept) == process(theirs)


def test_deleting_a_message_that_the_other_now_uses_clashes():
    ours = base().delete("paid").delete("message_paid")
    clash, _, kept = asked(BASE, ours, base().add("again", "receiveTask", messageRef="message_paid"))
    assert clash == ("message_paid", "'paid'", None, "used by 'again'")
    assert ("message_paid" in kept, "paid" in kept) == (True, False)
    assert "message_paid" in asked(BASE, ours, base().set("paid", name="Paid"))[2]


def test_deleting_what_the_other_only_moved_or_also_deleted_does_not_ask():
    for theirs in (base().move("b", 0, 300), base().delete("b").set("a", name="A")):
        for file in both_ways(BASE, base().delete("b"), theirs):
            assert path(file) == "start a"


def test_cutting_out_two_neighbours_leads_past_both():
    for file in both_ways(BASE, base().cut_out("a"), base().cut_out("b")):
        assert path(file) == "start c which"


def test_a_step_put_in_before_one_that_the_other_cut_out():
    _, deleted, kept = asked(BASE, base().cut_out("b"), base().insert("n", "a_to_b"))
    assert (path(deleted), path(kept)) == ("start a n c which", "start a n b c which")


def inserted_in_yaml(id_):
    return typed(
        ("a -> b", f"a -> {id_} -> b"), ("  - {id: x,", f"  - {{id: {id_}, kind: task}}\n  - {{id: x,")
    )


@pytest.mark.parametrize("insert", [lambda id_: base().insert(id_, "a_to_b"), inserted_in_yaml])
def test_two_steps_put_into_one_flow_are_both_kept_in_the_order_chosen(insert):
    clash, first, second = asked(BASE, insert("m"), insert("n"))
    assert clash[1:] == (
        "The order of the steps that were added after 'Check'",
        "'m', then 'n'",
        "'n', then 'm'",
    )
    assert (path(first), path(second)) == ("start a m n b c which", "start a n m b c which")
    assert path(merged(BASE, insert("m").set("a", name="A"), insert("m"))) == "start a m b c which"


def test_two_continuations_of_one_step_do_not_become_a_split():
    clash, first, second = asked(BASE, base().connect("x", "y"), base().add("n").connect("x", "n"))
    assert clash == ("x", "What follows 'x'", "'y'", "'n'")
    assert (path(first, "x"), path(second, "x")) == ("x y", "x n")
    same = merged(BASE, base().connect("x", "y", "one"), base().connect("x", "y", "two"))
    assert same.flows().count("x>y") == 1


def test_a_new_default_flow_against_a_new_condition():
    ours = new_default(base()).set_text("which_to_x", "conditionExpression", None)
    theirs = base().set_text("which_to_x", "conditionExpression", "=n > 9")
    clash, default, conditional = asked(BASE, ours, theirs)
    assert clash[2:] == ("default flow of 'Which'", "condition: =n > 9")
    assert (process(default), process(conditional)) == (process(ours), process(theirs))
    assert asked(BASE, ours, base().reconnect("which_to_x", "y", "x"))[0][3] == "leaves 'y'"


def test_different_elements_under_one_id_are_both_kept():
    ours = base().add("n", name="Mine").connect("x", "n")
    theirs = base().add("n", "userTask", at=(400, 600), name="Yours").connect("y", "n")
    file = merged(BASE, ours, theirs.set("c", interlock__requires="b n"))
    assert (file["n"].get("name"), file["n_2"].get("name"), file.box("n_2")[0]) == ("Mine", "Yours", 400)
    assert (path(file, "x"), path(file, "y")) == ("x n", "y n_2")
    assert file["c"].get(f"{INTERLOCK}requires") == "b n_2"


def test_an_edit_follows_its_element_to_the_free_id_that_a_merge_gave_it():
    def yours():
        return base().add("n", at=(400, 600), name="Yours").connect("y", "n")

    stored = merged(BASE, base().add("n", name="Mine").connect("x", "n"), yours())
    file = merged(yours(), yours().set("n", name="Still yours"), stored)
    assert (file["n"].get("name"), file["n_2"].get("name")) == ("Mine", "Still yours")
    assert (path(file, "x"), path(file, "y")) == ("x n", "y n_2")


def test_equal_steps_in_different_branches_stay_two():
    file = merged(BASE, base().insert("n", "which_to_x"), base().insert("n", "which_to_y", at=(400, 600)))
    assert (path(file, "n"), path(file, "n_2")) == ("n x", "n_2 y")


def renamed_in_yaml():
    return typed(("id: b,", "id: book,"), ("to: b", "to: book"), ("[b]", "[book]"), ("-> b ->", "-> book ->"))


@pytest.mark.parametrize(
    "rename", [lambda: base().rename("b", "book").rename("a_to_b", "a_to_book"), renamed_in_yaml]
)
def test_a_new_id_merges_with_edits_and_references(rename):
    theirs = base().set("b", name="Reserve").set("a_to_b", name="ok").connect("y", "b")
    for file in both_ways(BASE, rename(), theirs.set("a", interlock__verifies="b")):
        assert (file["book"].get("name"), file["a_to_book"].get("name")) == ("Reserve", "ok")
        assert (file["a"].get(f"{INTERLOCK}verifies"), path(file, "y")) == ("book", "y book c which")


def test_first_names_give_ids():
    fresh = base().add("Activity_0abc123").add("Activity_1def456", at=(300, 600))
    fresh = fresh.connect("Activity_0abc123", "Activity_1def456").text

    def named(old, new):
        flow = "Activity_0abc123_to_Activity_1def456"
        return File(fresh).set(old, name=new.title()).rename(old, new).rename(flow, flow.replace(old, new))

    for file in both_ways(fresh, named("Activity_0abc123", "pick"), named("Activity_1def456", "ship")):
        assert file.flow("pick", "ship") == "pick_to_ship"
    clash, _, file = asked(fresh, named("Activity_0abc123", "pick"), named("Activity_0abc123", "take"))
    assert clash == ("pick", "The name of the unnamed task", "Pick", "Take")
    assert file["take"].get("name") == "Take"
    file = merged(fresh, named("Activity_0abc123", "pick"), named("Activity_1def456", "pick"))
    assert "pick>pick_2" in file.flows() or "pick_2>pick" in file.flows()


def test_two_new_ids_clash_and_a_replacement_is_no_rename():
    assert asked(BASE, base().rename("a", "m"), base().rename("a", "n"))[0] == (
        "m",
        "The id of 'Check'",
        "m",
        "n",
    )
    replaced = base().cut_out("a").insert("n", "start_to_a", name="Other")
    assert asked(BASE, replaced, base().set("a", interlock__timeout="1s"))[0][1:3] == ("'Check'", None)


def test_a_new_id_and_a_new_type_at_once():
    ours = base().rename("y", "why").retype("why", "userTask")
    ours.drawing("why").set("id", "Activity_0abc123_di")
    assert merged(BASE, ours, base().set("y", name="Y"))["why"].get("name") == "Y"


def test_a_new_process_id_merges_with_new_steps():
    for file in both_ways(BASE, base().rename("order", "purchase"), base().add("n")):
        assert file["n"].getparent().get("id") == "purchase"


def test_a_new_type_or_container_merges_with_edits():
    ours = base().retype("x", "userTask").put_in("paid", "sub").put_in("b", "other")
    theirs = (
        base().set("x", name="X").set("paid", name="Paid").add("oops", "boundaryEvent", attachedToRef="paid")
    )
    for file in both_ways(BASE, ours, theirs):
        assert (file["x"].tag, file["x"].get("name"), file["paid"].get("name")) == (
            f"{BPMN}userTask",
            "X",
            "Paid",
        )
        assert [file[id_].getparent().get("id") for id_ in ("paid", "oops", "late")] == [
            "sub",
            "sub",
            "other",
        ]


def test_a_subprocess_that_became_a_task_while_the_other_filled_it():
    ours, theirs = base().delete("post").retype("other", "task"), base().add("n", parent="other")
    clash, task, filled = asked(BASE, ours, theirs)
    assert clash == ("other", "The type of 'Send'", "task", "subprocess (with 'n')")
    assert (process(task), process(filled)) == (process(ours), process(theirs))


def test_contradicting_places_clash():
    clash, _, file = asked(BASE, base().put_in("paid", "sub"), base().put_in("paid", "other"))
    assert clash == ("paid", "The place of 'paid'", "in 'Pack'", "in 'Send'")
    assert file["paid"].getparent().get("id") == "other"
    _, first, second = asked(BASE, base().put_in("sub", "other"), base().put_in("other", "sub"))
    assert (first["sub"].getparent().get("id"), second["other"].getparent().get("id")) == ("other", "sub")
    clash, moved, connected = asked(BASE, base().put_in("y", "sub"), base().connect("x", "y"))
    assert clash[1:] == ("The place of 'y'", "in 'Pack'", "in 'order', with the flow from 'x' to 'y'")
    assert ("x>y" in moved.flows(), {"x>y", "which>y"} <= set(connected.flows())) == (False, True)


@pytest.mark.parametrize(
    ("ours", "theirs", "both"), [("yxzw", "xyzw", "yxzw"), ("yxzw", "xywz", "yxwz"), ("wxyz", "xzyw", "wxzy")]
)
def test_a_reorder_of_branches_survives(ours, theirs, both):
    for file in both_ways(BASE, ordered(ours).put_last("a", "start"), ordered(theirs).put_last("b", "a")):
        assert branches(file) == both


@pytest.mark.parametrize(("ours", "theirs"), [("yxzw", "xzyw"), ("yxzw", "zxyw"), ("wxyz", "xwyz")])
def test_contradicting_reorders_clash_unless_order_means_nothing(ours, theirs):
    clash, first, second = asked(BASE, ordered(ours), ordered(theirs))
    assert clash[:3] == (
        "which",
        "The order of the branches of 'Which'",
        ", ".join(f"to '{e}'" for e in ours),
    )
    assert (branches(first), branches(second)) == (ours, theirs)
    merged(*(file.retype("which", "parallelGateway") for file in (base(), ordered(ours), ordered(theirs))))


def test_a_branch_keeps_its_rank_when_it_is_new_or_kept():
    assert branches(merged(BASE, ordered("wzyx"), base().connect("which", "a"))) == "wzyxa"
    assert branches(asked(BASE, base().delete("y"), base().set("y", name="Y"))[2]) == "xyzw"


def test_children_stay_in_the_order_of_the_schema():
    ours = base().add("note", "textAnnotation").extend("x", "zeebe:taskDefinition", type="t")
    theirs = base().add("n", at=(400, 600)).set_text("x", "documentation", "Why")
    editing.add(theirs["x"], f"{BPMN}standardLoopCharacteristics")
    for file in both_ways(BASE, ours.connect("x", "y"), theirs):
        assert file["order"][-1].get("id") == "note"
        tags = [child.tag.removeprefix(BPMN)[:3] for child in file["x"]]
        assert tags == ["doc", "ext", "inc", "inc", "out", "sta"]
