"""Saving with a merge, and what the tabs of one draft learn of each other."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from designer.models import Draft, new_token
from tests.designer.analyst import example
from workflow_engine import ProcessDefinition
from workflow_engine.analysis import diff

ORDER = example("order")


class Tab:
    """Makes the calls that an open editor makes."""

    def __init__(self, desk, draft):
        draft.refresh_from_db()
        self.desk, self.pk, self.token, self.number = desk, draft.pk, new_token(), 0
        self.base, self.revision = {"xml": draft.xml, "yaml": draft.yaml}, draft.revision

    def edit(self, old, new, part="xml", status=200, **extra):
        assert old in self.base[part]
        self.number += 1
        content = {**self.base, part: self.base[part].replace(old, new)}
        self.sent = {"tab": self.token, "number": self.number, "content": content, "base": self.base}
        self.sent |= {"revision": self.revision, **extra}
        return self.desk.post(f"{self.pk}/edit", status, **self.sent)

    def poll(self, status=200, **body):
        return self.desk.post(f"{self.pk}/poll", status, tab=self.token, revision=self.revision, **body)

    def report(self, status=200, **body):
        self.desk.post(f"{self.pk}/presence", status, tab=self.token, **body)


def stored(draft):
    draft.refresh_from_db()
    return draft


@pytest.fixture
def draft(desk):
    return desk.upload(ORDER)


@pytest.fixture
def tabs(desk, desk_of, draft):
    return Tab(desk, draft), Tab(desk_of("analyst", name="second"), draft)


def test_edits_to_different_settings_merge_into_one_draft(tabs, draft):
    first, second = tabs
    assert first.edit("Pick item", "Fetch")["content"] is None
    merged = second.edit("warehouse.pick", "warehouse.fetch")["content"]["xml"]
    assert 'name="Fetch"' in merged and "warehouse.fetch" in merged
    assert Draft.objects.get().xml == first.poll()["content"]["xml"] == merged


@pytest.mark.parametrize(("side", "kept"), [("ours", "Get"), ("theirs", "Fetch")])
def test_a_clash_saves_nothing_until_it_is_settled(tabs, draft, side, kept):
    first, second = tabs
    first.edit("Pick item", "Fetch")
    revision = stored(draft).revision
    [clash] = second.edit("Pick item", "Get")["clashes"]
    assert (clash["element"], clash["ours"], clash["theirs"]) == ("pick", "Get", "Fetch")
    assert stored(draft).revision == revision
    second.edit("Pick item", "Get", choices={clash["id"]: side})
    assert f'name="{kept}"' in stored(draft).xml


def test_an_answer_does_not_settle_a_clash_with_a_value_that_was_not_shown(tabs, desk, draft):
    first, second = tabs
    first.edit("Pick item", "Fetch")
    [clash] = second.edit("Pick item", "Get")["clashes"]
    Tab(desk, draft).edit("Fetch", "Carry")
    [again] = second.edit("Pick item", "Get", choices={clash["id"]: "ours"})["clashes"]
    assert again["theirs"] == "Carry"


def test_a_save_that_arrives_again_does_not_undo_a_later_edit(tabs, desk, draft):
    first, _ = tabs
    first.edit("Pick item", "Fetch")
    Tab(desk, draft).edit("Fetch", "Pick item")
    answer = desk.post(f"{draft.pk}/edit", **first.sent)
    assert "Pick item" in answer["content"]["xml"] and "Pick item" in stored(draft).xml


def test_the_yaml_comments_of_both_are_kept(tabs, draft):
    first, second = tabs
    first.edit("label: Pick item", "label: Pick item  # first", "yaml")
    second.edit("label: Approve order", "label: Approve order  # second", "yaml")
    assert "Pick item  # first" in stored(draft).yaml and "Approve order  # second" in draft.yaml


def test_each_file_of_a_save_may_be_as_large_as_the_limit(tabs, draft, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = len(draft.xml) + 100
    tabs[0].edit("Pick item", "Fetch")
    assert "too large" in tabs[1].edit("Pick item", "x" * 200, status=413)["detail"]


def test_a_file_that_is_not_bpmn_is_refused_and_the_draft_stays(tabs, draft):
    before = draft.xml
    assert "well-formed" in tabs[0].edit("</bpmn:process>", "", status=400)["detail"]
    assert stored(draft).xml == before


def test_unapplied_yaml_is_kept_for_its_author_alone_and_for_each_tab(tabs, draft):
    first, second = tabs
    typed, later = ({"token": it, "text": f"{it}: [", "base": ORDER} for it in "ab")

    def opened():
        return [
            tab.desk.client.get(draft.get_absolute_url()).context["config"]["content"]["typed"]
            for tab in tabs
        ]

    first.desk.post(f"{draft.pk}/typed", typed=typed, replaces=[])
    first.desk.post(f"{draft.pk}/typed", typed=later, replaces=[])
    assert opened() == [later, None]
    second.desk.post(f"{draft.pk}/typed", typed=None, replaces=["a"])
    first.desk.post(f"{draft.pk}/typed", typed=None, replaces=["b"])
    assert opened() == [typed, None]


def test_undoing_a_deletion_that_somebody_has_taken_back_leaves_one_step(desk, drawn):
    before = drawn(ORDER)
    after = drawn(
        ORDER.replace("  - {id: remind, kind: intent_task, label: Remind manager}\n", "").replace(
            "remind -> ", ""
        )
    )
    current = before.replace("Remind manager", "Nudge")
    answer = desk.post("undo", before={"xml": before}, after={"xml": after}, current={"xml": current})
    assert not diff(*map(ProcessDefinition.from_bpmn, (current, answer["content"]["xml"])))
    assert [clash["element"] for clash in answer["clashes"]] == ["remind"]


def test_unapplied_yaml_of_an_earlier_release_opens_and_is_merged_without_a_base(desk, draft):
    text = ORDER.replace("Pick item", "Fetch")
    desk.save(draft, draft.xml, yaml=ORDER, typed=text)
    typed = desk.client.get(draft.get_absolute_url()).context["config"]["content"]["typed"]
    [clash] = desk.post("merge", xml=draft.xml, yaml=typed["text"], base=typed["base"])["clashes"]
    assert (clash["ours"], clash["theirs"]) == ("Fetch", "Pick item")
    desk.post(f"{draft.pk}/typed", typed=None, replaces=[typed["token"]])
    assert stored(draft).typed == ""


def test_people_are_here_until_they_leave_or_fall_silent(tabs, desk_of, draft, monkeypatch):
    first, second = tabs
    viewer = Tab(desk_of("viewer"), draft)
    first.report(selection=["approve"])
    second.report(selection=["pick"])
    viewer.report()
    assert first.poll()["people"] == [
        {"user": "second", "selection": ["pick"]},
        {"user": "viewer", "selection": []},
    ]
    viewer.report(closing=True)
    assert [person["user"] for person in first.poll()["people"]] == ["second"]
    later = timezone.now() + timedelta(seconds=30)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert first.poll()["people"] == []


def test_a_tab_cannot_be_taken_over_by_another_user(tabs, draft):
    first, second = tabs
    first.report()
    second.token = first.token
    second.report(400, selection=["pick"])
    second.edit("Pick item", "Fetch", status=400)


def test_a_poll_that_has_no_news_is_small_and_writes_nothing(tabs, django_assert_max_num_queries):
    first, _ = tabs
    stamp = first.poll()["stamp"]
    with django_assert_max_num_queries(6) as queries:
        assert first.poll(stamp=stamp, wait=True).keys() == {"stamp", "activity", "people", "waits"}
    assert all(query["sql"].startswith("SELECT") for query in queries)


@pytest.mark.skipif(connection.vendor != "postgresql", reason="It is run with the tests on PostgreSQL")
@pytest.mark.django_db(transaction=True)
def test_saves_at_the_same_moment_are_all_kept(desk_of, draft):
    names = ["Pick item", "Approve order", "Remind manager", "Approved?", "Over 1,000?"]
    tabs = [Tab(desk_of("analyst", name=f"user{number}"), draft) for number in range(len(names))]

    def save(tab, name):
        try:
            return tab.edit(name, f"{name}!")
        finally:
            connection.close()

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(save, tabs, names))
    assert all(f'"{name}!"' in stored(draft).xml for name in names)
