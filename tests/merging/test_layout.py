"""Positions, sizes, routes and lanes. `merged` and `asked` check that every flow is docked."""

from itertools import pairwise

import pytest

from tests.merging.editing import File, drawn, overlap, touches
from tests.merging.support import asked, both_ways, merged
from workflow_engine.definition.bpmn import editing
from workflow_engine.definition.bpmn.xml import BPMN, BPMNDI

PLAIN = drawn("""
id: order
nodes:
  - {id: a, kind: start, label: Start}
  - {id: b, kind: task, label: Book}
  - {id: late, kind: boundary, attached_to: b, timer: {duration: 1h}}
  - {id: c, kind: task}
  - {id: d, kind: task}
  - {id: sub, kind: subprocess, label: Pack,
     nodes: [{id: e, kind: task}, {id: f, kind: task}], edges: [e -> f]}
edges: [a -> b -> c -> d -> sub]
""")
BASE = File(PLAIN).put_label("a", (120, 190, 60, 14)).put_label("b_to_c", (430, 120, 40, 14)).text
LANES = drawn(
    """
id: order
pool: Shop
lanes: [{id: sales, label: Sales}, {id: stock, label: Stock}, {id: post, label: Post}]
nodes: [{id: a, kind: task, lane: sales}, {id: b, kind: task, lane: sales}]
edges: [a -> b]
""",
    order_pool=(0, 50, 800, 600),
    sales=(30, 50, 770, 200),
    stock=(30, 250, 770, 200),
    post=(30, 450, 770, 200),
)


def base():
    return File(BASE)


def is_square(points):
    return all(start[0] == end[0] or start[1] == end[1] for start, end in pairwise(points))


@pytest.mark.parametrize(
    ("ours", "theirs"), [((0, 200), (0, -200)), ((0, 300), (0, 300)), ((400, 300), (-400, 600))]
)
def test_both_ends_of_a_flow_are_moved(ours, theirs):
    for file in both_ways(BASE, base().move("b", *ours), base().move("c", *theirs)):
        assert file.box("b")[:2] == (300 + ours[0], 100 + ours[1])
        assert file.box("c")[:2] == (500 + theirs[0], 100 + theirs[1])
        assert is_square(file.points("b_to_c"))


def test_what_is_new_follows_what_the_other_moved():
    ours = base().move("d", 0, 300).move("sub", 50, 500)
    theirs = base().connect("late", "d").add("n", at=(1000, 260), parent="sub").connect("e", "n")
    theirs.add("oops", "boundaryEvent", at=(720, 162), size=(36, 36), attachedToRef="d")
    for file in both_ways(BASE, ours, theirs.move("f", 0, 20)):
        assert [file.box(id_)[:2] for id_ in ("n", "oops", "f")] == [
            (1050, 760),
            (770 - 50, 462),
            (1190, 660),
        ]


def test_labels_and_bends_follow_their_owner():
    theirs = base().put_label("a", (120, 70, 60, 14)).put_label("b_to_c", (430, 150, 40, 14))
    theirs.route("c_to_d", (620, 140), (620, 20), (680, 20), (680, 140))
    ours = base().move("a", 0, 300).move("b", 0, 40, "c").put_label("b_to_c", (430, 160, 40, 14))
    for file in both_ways(BASE, ours, theirs):
        assert (file.label("a"), file.label("b_to_c")) == ((120, 370, 60, 14), (430, 190, 40, 14))
        assert file.points("c_to_d") == [(600, 180), (620, 180), (620, 20), (680, 20), (680, 140), (700, 140)]


def test_position_and_size_are_separate():
    for file in both_ways(BASE, base().move("b", 0, 300), base().resize("b", width=140).move("late", 40, 0)):
        assert (file.box("b"), file.box("late")[:2]) == ((300, 400, 140, 80), (345, 462))
    for file in both_ways(BASE, base().move("sub", 0, 300), base().resize("sub", x=880, width=460)):
        assert (file.box("sub")[:3], file.box("e")[:2]) == ((880, 400, 460), (940, 440))
    grown = merged(BASE, base().resize("sub", width=500), base().resize("sub", width=600, height=400))
    assert grown.box("sub")[2:] == (600, 400)
    theirs = base().add("oops", "boundaryEvent", at=(720, 162), size=(36, 36), attachedToRef="d")
    assert merged(BASE, base().resize("d", height=160), theirs).box("oops")[1] == 242


def test_two_moves_of_one_shape_are_one_clash():
    clash, first, second = asked(BASE, base().move("b", 0, 200), base().move("b", -20, -100))
    assert clash == ("b", "The position of 'Book'", "moved 200 down", "moved 20 left and 100 up")
    assert (first.box("late")[:2], second.box("late")[:2]) == ((305, 362), (285, 62))
    assert asked(BASE, base().move("sub", 0, 200), base().move("sub", 0, 400))[2].box("e")[1] == 540
    assert asked(BASE, base().resize("c", width=120), base().resize("c", width=90))[0][2:] == (
        "120 × 80",
        "90 × 80",
    )
    routes = [base().route("c_to_d", (650, y)) for y in (0, 300)]
    assert asked(BASE, *routes)[0][1] == "The route of the flow from 'c' to 'd'"


def test_two_tidied_diagrams_are_one_clash():
    ours, theirs = base(), base()
    for number, id_ in enumerate(["a", "b", "c", "d", "sub"], 1):
        ours.move(id_, 0, 100 * number)
        theirs.move(id_, 10 * number, -50)
    clash, *results = asked(BASE, ours, theirs.move("e", 5, 5))
    assert clash[1].startswith("The layout of")
    for file, wanted in zip(results, (ours, theirs), strict=True):
        assert [file.box(id_) for id_ in "abcdef"] == [wanted.box(id_) for id_ in "abcdef"]


def test_new_shapes_do_not_hide_each_other():
    file = merged(BASE, base().add("m").connect("b", "m"), base().add("n").connect("c", "n"))
    assert file.box("m")[:2] == (100, 600)
    assert not overlap(file.box("m"), file.box("n"))
    for file in both_ways(BASE, base().move("a", 0, 500), base().add("n")):
        assert not overlap(file.box("a"), file.box("n"))
    events = [
        base().add(id_, "boundaryEvent", at=(720, 162), size=(36, 36), attachedToRef="d") for id_ in "mn"
    ]
    file = merged(BASE, *events)
    assert not overlap(file.box("m"), file.box("n"))
    assert overlap(file.box("d"), file.box("n"))


def test_edits_in_a_subprocess_that_the_other_collapsed():
    ours = base().resize("sub", width=100, height=80)
    ours.drawing("sub").set("isExpanded", "false")
    diagram = editing.add(ours.root, f"{BPMNDI}BPMNDiagram", {"id": "inside"})
    plane = editing.add(diagram, f"{BPMNDI}BPMNPlane", {"id": "sub_plane", "bpmnElement": "sub"})
    plane.extend(map(ours.move("e", -800, 0, "f").drawing, ("e", "f", "e_to_f")))
    for file in both_ways(BASE, ours, base().add("n", at=(1000, 260), parent="sub").connect("e", "n")):
        assert (file.drawing("n").getparent().get("id"), file.box("n")[:2]) == ("sub_plane", (200, 260))
    for file in both_ways(BASE, ours, base().move("sub", 0, 300).move("f", 0, 20).connect("f", "e")):
        assert [file.box(id_)[:2] for id_ in ("sub", "e", "f")] == [(900, 400), (140, 140), (340, 160)]
        assert file.drawing("f_to_e").getparent().get("id") == "sub_plane"


def test_lanes_merge_by_node():
    def moved(lane, down):
        return File(LANES).put_in_lane("a", lane).move("a", 0, down)

    theirs = File(LANES).set("a", name="A").rename("b", "z").add("n", at=(500, 300)).put_in_lane("n", "stock")
    for file in both_ways(LANES, moved("stock", 200), theirs):
        assert [file.lane(id_) for id_ in "azn"] == [["stock"], ["sales"], ["stock"]]
    clash, _, file = asked(LANES, moved("stock", 200), moved("post", 400))
    assert clash == ("a", "The place of 'a'", "in 'Stock'", "in 'Post'")
    assert (file.lane("a"), file.box("a")[1]) == (["post"], 500)
    _, _, file = asked(LANES, moved("stock", 200), moved("sales", 20))
    assert (file.lane("a"), file.box("a")[1]) == (["sales"], 120)
    assert asked(LANES, File(LANES).delete("a"), File(LANES).set("a", name="A"))[2].lane("a") == ["sales"]


def test_a_new_node_lands_in_its_lane():
    theirs = File(LANES).add("n", at=(500, 500)).put_in_lane("n", "post")
    everything = ("sales", "stock", "post", "a", "b")
    assert merged(LANES, File(LANES).move("order_pool", 40, 1000, *everything), theirs).box("n")[:2] == (
        540,
        1500,
    )
    assert merged(LANES, File(LANES).delete("post").resize("stock", height=400), theirs).lane("n") == [
        "stock"
    ]
    file = merged(
        LANES,
        File(LANES).add("m", at=(100, 300)).put_in_lane("m", "stock"),
        theirs.move("n", -400, -200).put_in_lane("n", "stock"),
    )
    x, y, width, height = file.box("n")
    assert touches((x + width, y + height), file.box("stock"))
    assert not overlap(file.box("stock"), file.box("post"))


def test_a_step_that_is_kept_goes_along_with_its_container():
    _, _, kept = asked(BASE, base().delete("e").move("sub", 0, 500), base().set("e", name="E"))
    assert kept.box("e")[:2] == (940, 640)


def test_a_boundary_event_stays_on_its_new_host():
    ours = base().set("late", attachedToRef="d").move("late", 400, 0)
    for file in both_ways(BASE, ours, base().move("late", 40, 0).move("d", 0, 200)):
        assert file.box("late")[:2] == (705, 362)


def test_the_lanes_that_are_left_fill_their_pool():
    ours = File(LANES).delete("post").resize("stock", height=400)
    file = merged(LANES, ours, File(LANES).delete("stock").resize("sales", height=400))
    assert file.box("sales") == (30, 50, 770, 600)


def test_two_new_lanes_are_stacked():
    def with_lane(id_):
        file = File(LANES).resize("order_pool", height=800)
        editing.add(file["post"].getparent(), f"{BPMN}lane", {"id": id_})
        return (
            file.draw(id_, (30, 650, 770, 200)).add(f"in_{id_}", at=(100, 700)).put_in_lane(f"in_{id_}", id_)
        )

    file = merged(LANES, with_lane("m"), with_lane("n"))
    assert [file.box(id_)[1] for id_ in ("m", "in_m", "n", "in_n")] == [650, 700, 850, 900]
    assert file.box("order_pool") == (0, 50, 800, 1000)


def test_two_pools_around_one_process_are_one():
    def pooled(id_):
        file = base()
        holder = editing.add(file.root, f"{BPMN}collaboration", {"id": f"all_{id_}"})
        editing.add(holder, f"{BPMN}participant", {"id": id_, "processRef": "order"})
        return file.set("plane", bpmnElement=f"all_{id_}").draw(id_, (0, 0, 1500, 500))

    file = merged(BASE, pooled("m"), pooled("n"))
    assert file.all("//bpmn:collaboration/@id | //bpmn:participant/@id") == ["all_m", "m"]
    pool = pooled("m")
    assert touches((200, 680), merged(BASE, pool, base().add("n")).box("m"))
    emptied = File(pool.text).delete("order").set("plane", bpmnElement=None).delete("m")
    assert asked(pool, emptied, pooled("m").set("b", name="B"))[0][0] == "m"
