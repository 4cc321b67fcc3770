"""Nothing overlaps in a tidied diagram, nor where a step is added. The overlaps are read from the SVG."""

from pathlib import Path

import pytest

from tests.support.additions import additions
from tests.support.overlaps import ROOT, Canvas, examples
from workflow_engine.definition import ProcessDefinition, merge_into_bpmn

DIAGRAMS = Path(__file__).with_name("diagrams")
POOLS = (DIAGRAMS / "pools.bpmn").read_text()
ROW = """
id: row
nodes:
  - {id: start, kind: start, label: Asked}
  - {id: first, kind: user_task, label: First}
  - {id: second, kind: user_task, label: Second}
  - {id: end, kind: end}
edges: [{id: in, source: start, target: first}, first -> second, {id: out, source: second, target: end}]
"""
INNER = (
    "nodes: [{id: a, kind: start}, {id: b, kind: user_task}, {id: c, kind: user_task}, {id: d, kind: end}], "
    "edges: [a -> b -> d, a -> c -> d]"
)
# What a user does through the panel and the context pad, as the calls that those make.
EDIT = """(edit) => {
  const [modeling, registry] = [modeler.get("modeling"), modeler.get("elementRegistry")];
  const create = (type) => modeler.get("elementFactory").createShape({ type });
  const append = (source, type) => modeler.get("autoPlace").append(source, create(type));
  new Function("modeling", "get", "append", edit)(modeling, (id) => registry.get(id), append);
  return modeler.saveXML().then(({ xml }) => xml);
}"""


@pytest.fixture(scope="module")
def canvas(browser):
    canvas = Canvas(browser)
    yield canvas
    assert not canvas.errors


def drawn(canvas, source):
    return canvas.with_layout(ProcessDefinition.from_source(source).to_bpmn())


def places(xml):
    return {
        key: it.bounds for key, it in ProcessDefinition.from_bpmn(xml).process.layout.items() if it.bounds
    }


def retyped(canvas, xml, text):
    return canvas.with_layout(merge_into_bpmn(ProcessDefinition.from_yaml(text), xml), xml)


def test_the_counter_sees_each_kind_of_overlap(canvas):
    layout = """layout:
      start: {bounds: [0, 22, 36, 36], label: [90, 34, 40, 14]}
      first: [300, 0, 100, 80]
      second: [100, 0, 100, 80]
      end: [390, 22, 36, 36]
      in: [[36, 40], [300, 40]]
      out: [[200, 40], [280, 40]]
    """
    assert {kind for kind, *_ in canvas.overlaps(ProcessDefinition.from_yaml(ROW + layout).to_bpmn())} == {
        *("shape on shape", "flow through shape", "flow through label"),
        *("flow on flow", "label on shape", "loose end"),
    }


@pytest.mark.parametrize("path", [*examples(), *sorted(DIAGRAMS.iterdir())], ids=lambda path: path.stem)
def test_nothing_overlaps_after_a_tidy_or_an_added_step(canvas, path):
    xml = drawn(canvas, path.read_text())
    assert canvas.with_layout(xml) == xml
    assert not canvas.overlaps(canvas.tidy(xml))
    before = canvas.overlaps(xml)
    for way, _, changed in additions(xml):
        completed = canvas.with_layout(changed)
        assert completed == canvas.with_layout(changed), way
        assert "added" in places(completed), way
        assert not canvas.overlaps(completed) - before, way


def test_a_tidy_keeps_what_is_drawn_with_its_colours_and_comments(canvas):
    tidied = canvas.tidy(POOLS)
    before, after = (canvas.measure(xml)[1] for xml in (POOLS, tidied))
    assert {"buyer", "price", "writes", "note", "about", "warehouse", "begin"} < before.keys()
    assert after == before and "Drawn for the handbook" in tidied


def test_an_inserted_step_moves_only_what_follows_it(canvas):
    xml = drawn(canvas, ROW)
    text = ROW.replace("first -> second", "first -> new -> second")
    changed = retyped(canvas, xml, text.replace("nodes:", "nodes:\n  - {id: new, kind: user_task}"))
    before, after = places(xml), places(changed)
    assert [after[id_] for id_ in ("start", "first")] == [before[id_] for id_ in ("start", "first")]
    assert after["first"][0] + 100 < after["new"][0] < after["second"][0] - 100
    assert after["first"][1] == after["new"][1] == after["second"][1]
    assert after["end"][0] - after["second"][0] == before["end"][0] - before["second"][0]


def test_a_step_moves_to_a_new_lane_and_a_new_subprocess_grows_around_its_steps(canvas):
    text = (DIAGRAMS / "lanes.yaml").read_text()
    xml = drawn(canvas, text)
    text = text.replace("lanes:\n", "lanes:\n  - {id: board, label: Board}\n")
    text = text.replace("Hired, lane: team", "Hired, lane: board")
    text = text.replace("id: interview, kind: user_task", f"id: interview, kind: subprocess, {INNER}")
    changed = retyped(canvas, xml, text)
    assert {"lane:board", "end", "a", "b", "c", "d"} < places(changed).keys()
    assert not canvas.overlaps(changed)


def test_the_first_lanes_get_a_pool_around_what_is_drawn(canvas):
    text = (
        ROW.replace("label: Second", "label: Second, lane: back")
        + "lanes: [{id: front}, {id: back}, {id: idle}]"
    )
    changed = retyped(canvas, drawn(canvas, ROW), text)
    assert {"(pool)", "lane:front", "lane:back", "lane:idle", "second"} < places(changed).keys()
    assert not canvas.overlaps(changed)


def test_a_name_or_a_condition_that_grows_gets_room(canvas):
    text = (ROOT / "designer/starters/approval.yaml").read_text()
    xml = drawn(canvas, text)
    text = text.replace("Approved?", "Have both the manager and the head of finance approved it?")
    text = text.replace('label: "No"', "label: Only if nobody has answered by the end of the month")
    text = text.replace('label: "Yes", condition: approved', "condition: approved and amount < limit * 2")
    assert canvas.overlaps(merge_into_bpmn(ProcessDefinition.from_yaml(text), xml))
    changed = retyped(canvas, xml, text)
    assert not canvas.overlaps(changed)
    assert places(changed)["review"] == places(xml)["review"]


def test_a_model_that_the_library_refuses_is_drawn_node_by_node(canvas):
    xml = ProcessDefinition.from_source((DIAGRAMS / "crowded.yaml").read_text()).to_bpmn()
    broken = xml.replace('sourceRef="check"', 'sourceRef="nothing"')
    with pytest.raises(Exception, match="sequence flow"):
        canvas.tidy(broken)
    assert len(canvas.measure(canvas.with_layout(broken))[1]) > 35
    assert not canvas.overlaps(canvas.with_layout(broken))


@pytest.mark.parametrize("named_first", [True, False])
def test_a_reminder_and_its_flow_keep_clear_of_each_other_on_the_canvas(canvas, named_first):
    canvas.measure(drawn(canvas, ROW))
    steps = [
        "modeling.updateProperties(event, {name: 'After two working days'})",
        "append(event, 'bpmn:Task')",
    ]
    edit = f"""
      const {{x, y}} = get('first');
      const event = modeling.createShape(
        {{type: 'bpmn:BoundaryEvent'}}, {{x: x + 80, y: y + 80}}, get('first'), {{attach: true}});
      {";".join(steps if named_first else steps[::-1])};
      modeling.connect(get('start'), get('end'));
      modeling.updateLabel(get('start'), 'A customer has asked for an offer by letter or by telephone');
    """
    assert not canvas.overlaps(canvas.page.evaluate(EDIT, edit))


def test_a_tick_of_the_simulation_covers_no_condition(canvas):
    canvas.measure(drawn(canvas, (DIAGRAMS / "crowded.yaml").read_text()))
    covered = canvas.page.evaluate("""() => {
      const flows = modeler.get("elementRegistry").filter((it) => /Gateway/.test(it.source?.type));
      const verdicts = Object.fromEntries(flows.map(({ id }) => [id, { holds: true, why: "" }]));
      modeler.get("runMarks").showRun({ passed: [], tokens: {}, troubles: {}, verdicts });
      const boxes = (css) => [...document.querySelectorAll(css)].map((it) => it.getBoundingClientRect());
      const words = boxes(".viewport :is(.captions text, .branch-numbers circle, .djs-label tspan)");
      return boxes(".run-verdict").map(({ x, y }) =>
        words.some((it) => it.left < x + 18 && x < it.right && it.top < y + 18 && y < it.bottom));
    }""")
    assert covered == [False] * 7
