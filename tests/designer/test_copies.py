"""Drafts that share an id: how they are shown, and merging a copy or the live version into a draft."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from designer.models import DecisionDraft, Draft, Scenario, Thread, new_token
from designer.simulation.limits import MAX_SCENARIOS
from tests.designer.test_publishing import Tab
from tests.designer.test_threads import Talk
from workflow_engine import ProcessDefinition, WorkflowEngine
from workflow_engine.queries import visibility

PROCESS = """
id: fee
name: Fee
nodes:
  - {id: start, kind: start}
  - {id: a, kind: user_task, label: Alpha}  # first
  - {id: b, kind: user_task, label: Beta}
  - {id: c, kind: user_task, label: Gamma}
  - {id: done, kind: end}
edges: [start -> a -> b -> c -> done]
"""
SHORTER = PROCESS.replace("  - {id: c, kind: user_task, label: Gamma}\n", "").replace("c -> ", "")
TABLE = """
id: fee
name: Fee
inputs: [{expression: amount, type: number}]
outputs: [{name: band, type: string}]
rules: [{when: [1], then: [Alpha]}, {when: [2], then: [Beta]}, {when: [3], then: [Gamma]}]
"""
both_kinds = pytest.mark.parametrize("source", [PROCESS, TABLE], ids=["process", "decision"])


class Editor(Tab):
    @property
    def row(self):
        return self.model.objects.get(pk=self.pk)

    def another(self, desk=None):
        return Editor(desk or self.desk, self.row)

    def sees(self):
        return self.call("poll", tab=new_token())["draft"]

    def write(self, xml):
        return self.edit(self.xml, xml)

    def preview(self, source, status=200, **body):
        return self.call("merge/preview", status, source=getattr(source, "pk", source), **body)

    def merge(self, source, status=200, **body):
        body["token"] = body.get("token") or self.preview(source, **body)["token"]
        answer = self.call("merge", status, source=getattr(source, "pk", source), **body)
        self.xml, self.revision = self.row.xml, self.row.revision
        return answer

    def words(self):
        return re.findall(r"(?:Alpha|Beta|Gamma)\w*", self.row.xml)


def sentences(changes):
    return " ".join(change["sentence"] for change in changes)


def imported(desk, source):
    assert desk.send_file(source).status_code == 200
    return Editor(desk, (DecisionDraft if "rules:" in source else Draft).objects.latest("pk"))


@pytest.fixture
def engine(db):
    return WorkflowEngine.durable()


@pytest.fixture
def other(desk_of):
    return desk_of("analyst", name="other")


@pytest.fixture
def tabs(desk, other, engine):
    """Two tabs on the draft of a version that was deployed as YAML. The second to save gets a copy."""

    def open_(source=PROCESS):
        engine.publish(source)
        model = DecisionDraft if "rules:" in source else Draft
        desk.get("decisions/" * (model is DecisionDraft))
        return Editor(desk, model.objects.get()), Editor(other, model.objects.get())

    return open_


@pytest.fixture
def pair(tabs):
    first, second = tabs()
    return first.edit("Alpha", "Alpha1"), second.edit("Beta", "Beta2")


@both_kinds
def test_a_copy_is_named_merged_and_archived(tabs, desk, source):
    draft, copy = tabs(source)
    draft.edit("Alpha", "Alpha1")
    copy.edit("Beta", "Beta2")
    listed = [
        [(it["id"], it["author"], it["isOriginal"]) for it in tab.sees()["copies"]] for tab in (draft, copy)
    ]
    assert listed == [[(copy.pk, "other", False)], [(draft.pk, "analyst", True)]]
    library = desk.get("decisions/" * (source is TABLE)).text
    assert library.count(f'href="{draft.row.get_absolute_url()}?compare={copy.pk}"') == 2
    assert "Has 1 copy" in library and "A copy" in library

    preview = draft.preview(copy)
    assert (preview["base"], preview["clashes"], draft.words()) == (1, [], ["Alpha1", "Beta", "Gamma"])
    assert "Beta2" in sentences(preview["changes"]) and "Alpha1" in sentences(preview["notTaken"])
    answer = draft.merge(copy)
    assert draft.words() == ["Alpha1", "Beta2", "Gamma"] and "Beta2" not in answer["before"]["xml"]
    assert (copy.row.archived, copy.words(), draft.sees()["copies"]) == (
        True,
        ["Alpha", "Beta2", "Gamma"],
        [],
    )
    assert [copy.sees()["mergedInto"][key] for key in ("id", "by")] == [draft.pk, "analyst"]
    assert {name for name, _ in draft.row.known_authors()} == {"analyst", "other"}
    assert "merged or archived" in draft.preview(copy, 409)["detail"]

    copy.edit("Gamma", "Gamma2")  # such as an edit that was made offline
    assert (copy.row.archived, copy.sees()["mergedInto"]) == (False, None)
    draft.merge(copy)
    assert draft.words() == ["Alpha1", "Beta2", "Gamma2"]
    draft.publish()


@both_kinds
def test_a_clash_must_be_settled_first(tabs, source):
    draft, copy = tabs(source)
    draft.edit("Alpha", "Alpha1")
    [clash] = draft.preview(copy.edit("Alpha", "Alpha2"))["clashes"]
    assert "Alpha1" in clash["ours"] and "Alpha2" in clash["theirs"]
    draft.merge(copy, 409)
    assert not copy.row.archived
    draft.merge(copy, choices={clash["id"]: "theirs"})
    assert draft.words()[0] == "Alpha2"


def test_only_what_was_shown_is_merged(pair, other):
    draft, copy = pair
    token = draft.preview(copy)["token"]
    copy.edit("Beta2", "Beta3")
    draft.merge(copy, 409, token=token)
    token = draft.preview(copy)["token"]
    draft.another(other).edit('"Beta"', '"Beta4"')
    draft.merge(copy, 409, token=token)
    assert not copy.row.archived
    draft.another(other).edit("Beta4", "Beta").edit("Gamma", "Gamma4")
    draft.merge(copy, token=token)
    assert draft.words() == ["Alpha1", "Beta3", "Gamma4"]


@both_kinds
def test_a_copy_from_an_old_tab_does_not_take_back_the_version_that_it_records(tabs, source):
    draft, _ = tabs(source)
    old = draft.edit("Gamma", "Gamma1").another()
    draft.edit("Alpha", "Alpha1").publish()
    preview = draft.preview(old.edit("Beta", "Beta2"))
    assert (preview["recordedBase"], preview["base"]) == (2, 1)
    assert "Alpha1" in sentences(draft.preview(old, base=2)["changes"])
    draft.merge(old)
    assert draft.words() == ["Alpha1", "Beta2", "Gamma1"]


@both_kinds
def test_the_base_is_the_last_version_that_both_have(tabs, source):
    draft, _ = tabs(source)
    draft.edit("Alpha", "Alpha1").publish()
    copy = draft.another()
    draft.edit("Gamma", "Gamma1")
    copy.edit("Alpha1", "Alpha2")
    draft.publish()
    preview = draft.preview(copy)
    assert (draft.row.base_version, preview["base"], preview["clashes"]) == (3, 2, [])
    draft.merge(copy)
    assert draft.words() == ["Alpha2", "Beta", "Gamma1"]


@both_kinds
@pytest.mark.parametrize("stored_earlier", [False, True])
def test_what_replace_took_back_can_be_merged_in_again(tabs, source, stored_earlier):
    left, winner = tabs(source)
    left.edit("Alpha", "Alpha1").publish()
    winner.edit("Beta", "Beta2").publish(replace=True, numbers={"fee": 3})
    assert left.row.base_version == 1
    if stored_earlier:
        left.model.objects.filter(pk=left.pk).update(base_version=2)
    assert "has to stay in use" in left.preview(winner, 409)["detail"]
    winner.merge(left)
    assert winner.words() == ["Alpha1", "Beta2", "Gamma"]


def test_without_a_base_nothing_is_removed_and_both_directions_are_shown(tabs, desk):
    draft, _ = tabs()
    copy = imported(desk, SHORTER.replace("nodes:", "nodes:\n  - {id: z, kind: user_task, label: Omega}"))
    choices = {clash["id"]: "ours" for clash in draft.preview(copy)["clashes"]}
    preview = draft.preview(copy, choices=choices)
    assert preview["base"] is None
    assert re.search("Added[^.]*Omega", sentences(preview["changes"]))
    assert re.search("Removed[^.]*Gamma", sentences(preview["notTaken"]))
    draft.merge(copy, base=1)
    assert draft.words() == ["Alpha", "Beta"] and "Omega" in draft.xml and "# first" in draft.row.yaml


def test_of_drafts_that_were_never_published_the_oldest_is_the_original(desk):
    first, second, third = (imported(desk, PROCESS) for _ in range(3))
    imported(desk, TABLE)
    assert [(it["id"], it["isOriginal"]) for it in third.sees()["copies"]] == [
        (first.pk, True),
        (second.pk, False),
    ]
    desk.client.post(f"/designer/{first.pk}/archive/")
    assert [[it["isOriginal"] for it in tab.sees()["copies"]] for tab in (first, second, third)] == [
        [],
        [False],
        [True],
    ]
    assert "is archived" in first.preview(second, 409)["detail"]
    third.merge(second)
    assert desk.library() == [("Fee", "Draft")]


def laid_out(source, step):
    shapes = "".join(
        f'<d:BPMNShape id="{id_}_di" bpmnElement="{id_}">'
        f'<c:Bounds x="{step * index}" y="{step}" width="100" height="80"/></d:BPMNShape>'
        for index, id_ in enumerate(("start", "a", "b", "c", "done"), 1)
    )
    diagram = (
        '<d:BPMNDiagram id="diagram" xmlns:d="http://www.omg.org/spec/BPMN/20100524/DI" '
        'xmlns:c="http://www.omg.org/spec/DD/20100524/DC">'
        f'<d:BPMNPlane id="plane" bpmnElement="fee">{shapes}</d:BPMNPlane></d:BPMNDiagram>'
    )
    return re.sub(r"(</[\w:]+>\s*)$", rf"{diagram}\1", ProcessDefinition.from_yaml(source).to_bpmn())


def positions(xml):
    return re.findall(r'Bounds x="(\d+)" y="(\d+)"', xml)


def test_two_layouts_of_a_version_that_has_none_do_not_clash(tabs):
    draft, copy = tabs()
    draft.write(laid_out(PROCESS, 150))
    copy.write(laid_out(PROCESS.replace("Beta", "Beta2"), 200))
    assert "The layout differs." in sentences(draft.preview(copy)["notTaken"])
    draft.merge(copy)
    assert "Beta2" in draft.xml and positions(draft.xml) == positions(laid_out(PROCESS, 150)) != []


def test_a_new_step_of_the_copy_is_left_for_the_designer_to_place_and_a_new_annotation_is_not(tabs):
    draft, copy = tabs(SHORTER)
    draft.write(re.sub(r'<d:BPMNShape id="c_di".*?</d:BPMNShape>', "", laid_out(SHORTER, 150)))
    copy.write(laid_out(PROCESS, 200))
    draft.merge(copy)
    assert "Gamma" in draft.xml and 'bpmnElement="c"' not in draft.xml
    copy.edit(
        "</bpmn:process>",
        '<bpmn:textAnnotation id="n"><bpmn:text>Why</bpmn:text></bpmn:textAnnotation></bpmn:process>',
    )
    copy.edit('id="c_di" bpmnElement="c"', 'id="n_di" bpmnElement="n"')
    assert "Added the annotation 'Why'" in sentences(draft.preview(copy)["changes"])
    draft.merge(copy)
    assert 'bpmnElement="n"' in draft.xml


def test_a_live_version_without_a_layout_leaves_the_layout_alone(tabs, engine):
    draft, _ = tabs()
    draft.write(laid_out(PROCESS, 150)).publish()
    draft.edit("Alpha", "Alpha1")
    engine.publish(PROCESS.replace("Beta", "Beta2"))
    draft.merge("live")
    assert "Beta2" in draft.xml and positions(draft.xml) == positions(laid_out(PROCESS, 150))


def add_scenarios(tab, **steps):
    now = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0, day=1)
    Scenario.objects.bulk_create(Scenario(draft=tab.row, name=k, now=now, steps=v) for k, v in steps.items())


def test_scenarios_and_threads_come_along(pair, other):
    draft, copy = pair
    add_scenarios(draft, same=[1], differs=[2])
    add_scenarios(copy, same=[1], differs=[3], **{"differs (copy)": [4]})
    Talk(other, copy.row).say(element="b")
    preview = draft.preview(copy)
    assert (preview["scenarios"], preview["threads"]) == (["differs (copy 2)", "differs (copy)"], 1)
    draft.merge(copy)
    expected = {"same": [1], "differs": [2], "differs (copy 2)": [3], "differs (copy)": [4]}
    assert dict(draft.row.scenarios.values_list("name", "steps")) == expected
    thread = Thread.objects.get()
    assert (thread.draft, thread.element["id"], thread.detached) == (draft.row, "b", False)
    assert copy.row.scenarios.count() == 3
    assert draft.preview(copy.edit("Gamma", "Gamma2"))["scenarios"] == []


def test_too_many_scenarios_stop_the_whole_merge(pair):
    draft, copy = pair
    token = draft.preview(copy)["token"]
    add_scenarios(draft, **{str(n): [n] for n in range(MAX_SCENARIOS)})
    add_scenarios(copy, more=[])
    assert "Delete some" in draft.merge(copy, 409, token=token)["detail"]
    assert "Beta2" not in draft.xml and not copy.row.archived


def test_a_hidden_or_unrelated_draft_is_no_copy_and_a_viewer_does_not_merge(pair, desk, desk_of, monkeypatch):
    draft, copy = pair
    viewer = draft.another(desk_of("viewer"))
    assert len(viewer.sees()["copies"]) == 1
    viewer.preview(copy, 403)
    viewer.merge(copy, 403, token=draft.preview(copy)["token"])
    for source in (draft, imported(desk, PROCESS.replace("id: fee", "id: other")), 999):
        draft.preview(source, 404)
    draft.preview(copy, 404, base=7)
    draft.preview(None, 400)
    draft.preview("live", 409)

    Draft.objects.filter(pk=copy.pk).update(published_as="secret")
    monkeypatch.setattr(visibility, "visible_processes", lambda user: frozenset({"fee"}))
    assert draft.sees()["copies"] == [] and "?compare=" not in desk.get("").text
    draft.preview(copy, 404)
    copy.preview(draft, 404)


def is_behind(tab):
    assert bool(tab.review()["conflicts"]) == tab.sees()["behind"]
    return tab.sees()["behind"]


@both_kinds
def test_a_merged_live_version_is_no_conflict_unless_the_merge_is_undone(tabs, engine, source):
    draft, _ = tabs(source)
    draft.edit("Alpha", "Alpha1")
    engine.publish(source.replace("Beta", "Beta2"))
    assert is_behind(draft)
    draft.merge("live")
    assert draft.words() == ["Alpha1", "Beta2", "Gamma"] and not is_behind(draft)
    draft.edit("Gamma", "Gamma1").edit("Beta2", "Beta")
    assert is_behind(draft) and "was not made from it" in draft.publish(409)["detail"]
    assert not is_behind(draft.edit("Beta", "Beta2"))
    assert not is_behind(draft.edit("Beta2", "Beta3"))
    draft.publish()
    assert not is_behind(draft.edit("Beta3", "Beta"))


def test_an_undone_merge_is_noticed_after_a_change_of_id_and_is_made_up_for_by_the_next(tabs, engine):
    draft, _ = tabs()
    draft.edit("Alpha", "Alpha1")
    engine.publish(second := PROCESS.replace("Beta", "Beta2"))
    draft.merge("live")
    assert not is_behind(draft.write(re.sub(r'(["\>])b(["<])', r"\1renamed\2", draft.xml)))
    assert is_behind(draft.edit("Beta2", "Beta"))
    engine.publish(second.replace("Gamma", "Gamma3"))
    draft.merge("live")
    assert draft.words() == ["Alpha1", "Beta2", "Gamma3"] and not is_behind(draft)

    third = draft.xml
    engine.publish(SHORTER)  # This takes back the changes of both earlier versions.
    draft.merge("live")
    assert draft.words() == ["Alpha1", "Beta"] and not is_behind(draft)
    assert is_behind(draft.write(third)) and draft.row.base_version == 3


def test_undoing_a_merge_of_nothing_but_layout_is_noticed(tabs, engine):
    draft, _ = tabs()
    draft.write(laid_out(PROCESS, 150)).publish()
    before = draft.edit("Alpha", "Alpha1").xml
    engine.publish(laid_out(PROCESS, 200))
    draft.merge("live")
    assert not is_behind(draft) and is_behind(draft.write(before))


@pytest.mark.skipif(connection.vendor != "postgresql", reason="It is run with the tests on PostgreSQL")
@pytest.mark.django_db(transaction=True)
def test_two_copies_that_are_merged_into_each_other_at_once_leave_one_in_use(desk, other):
    first, second = imported(desk, PROCESS), imported(other, PROCESS)
    merges = [(a, b, a.preview(b)["token"]) for a, b in ((first, second), (second, first))]

    def merge(job):
        draft, copy, token = job
        body = {"source": copy.pk, "token": token}
        try:
            return draft.desk.client.post(
                f"/designer/{draft.pk}/merge/", body, "application/json"
            ).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(merge, merges)) == [200, 409]
    assert Draft.objects.filter(archived=False).count() == 1
