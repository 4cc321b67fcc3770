"""The form builder's preview, and forms in a simulation."""

from designer.diagrams import canvas_ids

ORDER = """
id: order
variables: [{name: limit, type: number, default_value: 10}]
form: [{name: by, type: user, read_only: true, default: =initiator}]
nodes:
  - id: the check
    kind: user_task
    form:
      - {name: amount, type: number}
      - {name: why, required: true, show_if: amount > limit}
      - {name: decision, type: outcome, choices: [approve, reject]}
"""


def preview(desk, xml, **body):
    return desk.post("form-preview", xml=xml, owner=canvas_ids(xml)["the check"], **body)


def test_the_preview_follows_answers_and_example_values(desk_of, drawn):
    desk, xml, typed = desk_of("viewer"), drawn(ORDER), {"field-amount": ["11"]}
    assert [(it["name"], it["value"]) for it in preview(desk, xml)["reads"]] == [("limit", "10")]
    assert 'name="field-why"' in preview(desk, xml, entries=typed)["html"]
    assert 'name="field-why"' not in preview(desk, xml, entries=typed, examples=[["limit", "50"]])["html"]
    desk.post("form-preview", 404, xml=xml, owner="gone")


def test_the_preview_names_a_fault_and_shows_the_other_fields(desk, drawn):
    broken = ORDER.replace("type: number}", "type: table}").replace("amount > limit", "limit > 1")
    answer = preview(desk, drawn(broken))
    assert [it["message"] for it in answer["faults"]] == ["The field 'amount' needs columns."]
    assert 'name="field-why"' in answer["html"]
    [fault] = preview(desk, drawn(ORDER.replace("amount > limit", "'limit > \"a\"'")))["faults"]
    assert "cannot compare" in fault["message"]


def test_a_simulation_refuses_answers_that_do_not_fit_and_knows_who_starts(desk, drawn):
    run = {"xml": drawn(ORDER), "now": "2030-01-01T00:00:00Z"}
    start = {"key": "start ", "option": "Start", "typed": [["$actor", "ada"]], "entries": {}}
    started = desk.post("simulate", **run, move=start)
    assert {it["name"]: it["text"] for it in started["variables"]}["by"] == '"ada"'
    move = {"key": "task the check", "option": "Complete", "entries": {"field-amount": ["11"]}}
    run |= {"steps": started["steps"], "move": move}
    sent = desk.post("simulate", **run, form="sent")
    assert not sent["accepted"]
    assert 'name="field-why"' in sent["html"]
    desk.post("simulate", 400, **run)
