"""Unsent answers are kept for their author, and for no longer than they can be sent."""

import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.forms.browsing import ANSWERS, ORDER, Tab, member
from tests.forms.test_controls import FILLED, START
from workflow_engine.access import drafts
from workflow_engine.access.models import AnswerDraft
from workflow_engine.forms import uploads
from workflow_engine.runtime.maintenance import retention


@pytest.fixture
def ada(office, client_as):
    office.deploy(ORDER)
    return member(client_as, "ada")


@pytest.fixture
def order(office, ada):
    return office.engine.start("order", None, ANSWERS)


def kept():
    return list(AnswerDraft.objects.exclude(entries="").values_list("entries", flat=True))


def test_a_draft_returns_for_its_author_alone_and_not_in_the_next_round(office, order, ada, client_as):
    assert Tab.on(ada, order).type(comment="Hmm", granted="1,").status() == "Draft saved"
    again = Tab.on(client_as("participant", name="ada"), order)
    assert (again.status(), again.value("comment"), again.value("granted")) == ("Draft restored", "Hmm", "1,")
    bob = Tab.on(member(client_as, "bob"), order)
    assert (bob.status(), bob.value("comment")) == ("", "")
    bob.post(bob.follows, bob.entries(comment="Mine") | {"draft": again.entries()["draft"]})
    assert Tab.on(ada, order).value("comment") == "Hmm"
    order.complete_task("approve", {"decision": "back", "comment": "Again"})
    assert Tab.on(ada, order).value("comment") == ""
    assert again.post(again.follows, again.entries()).status_code == 404
    Tab.on(ada, order).type(comment="Second round")
    assert drafts.sweep() == 2
    assert ["Second round" in it for it in kept()] == [True]


@pytest.mark.parametrize("was_saved", [True, False])
def test_a_late_save_does_not_bring_back_what_was_sent(ada, was_saved):
    tab, other = Tab(ada, START), Tab(ada, START)
    other.type(supplier="Another order")
    late = (tab.type(**FILLED) if was_saved else tab).entries(**FILLED)
    assert tab.send(**FILLED)
    tab.post(tab.follows, late)
    assert "sent or discarded" in tab.status()
    assert (len(kept()), Tab(ada, START).value("supplier")) == (1, "Another order")


def test_discarding_starts_afresh_everywhere(order, ada):
    tab = Tab.on(ada, order).type(granted="1")
    phone = Tab.on(ada, order)
    tab.discard()
    phone.type(granted="2")
    assert (tab.value("granted"), tab.status(), kept()) == ("10.00", "", [])
    assert tab.type(comment="New").status() == "Draft saved"
    assert tab.send("Approve")
    assert kept() == []


def test_a_draft_for_an_older_version_keeps_the_fields_that_are_the_same(office, ada):
    tab = Tab(ada, START)
    tab.type(supplier="Acme", currency=tab.option("USD"))
    office.deploy(ORDER.replace("[EUR, USD], default", "[EUR, CHF], default"))
    tab = Tab(ada, START)
    assert (tab.value("supplier"), tab.value("currency")) == ("Acme", tab.option("EUR"))
    assert "has changed" in tab.notices()
    assert tab.send(**FILLED)


def test_a_draft_holds_its_files_until_it_is_too_old(office, ada):
    quote = uploads.store(ada.user, SimpleUploadedFile("quote.txt", b"12"))
    Tab(ada, START).type(quotes=json.dumps(quote))
    office.clock.advance(drafts.MAX_AGE - timedelta(hours=1))
    retention.sweep(office.engine.context)
    tab = Tab(ada, START)
    assert (drafts.sweep(), tab.texts("//li/a"), tab.errors()) == (0, ["quote.txt"], {})
    office.clock.advance(timedelta(hours=2))
    assert (Tab(ada, START).status(), drafts.sweep()) == ("", 1)


def test_a_purge_removes_the_drafts(office, order, ada):
    Tab.on(ada, order).type(comment="Hmm")
    order.terminate("Not needed")
    assert sum(retention.remove(office.engine.now() + timedelta(days=1), None)) == 1
    assert not AnswerDraft.objects.exists()


def test_answers_that_are_too_long_to_keep_say_so_and_can_be_sent(order, ada, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_SIZE", 2000)
    tab = Tab.on(ada, order).type(comment="x" * 2000)
    assert "too long" in tab.status()
    assert tab.send("Reject")
