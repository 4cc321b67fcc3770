"""Comment threads on drafts: who may do what, mentions, and how a thread stays with its element."""

import pytest
from django.core import mail
from django.db import transaction

from designer.drafts import anchors
from designer.models import Comment, DecisionDraft, Draft, Thread, new_token
from designer.threads import discussion
from tests.connectors.conftest import at_once
from tests.decisions.tables import DISCOUNT
from workflow_engine import WorkflowEngine
from workflow_engine.notifications import preferences
from workflow_engine.queries import visibility
from workflow_engine.users import mentions

ORDER = """
id: order
name: Order
nodes:
  - {id: start, kind: start}
  - {id: check, kind: user_task, label: Check order}
  - {id: fork, kind: exclusive_gateway}
  - {id: ship, kind: user_task, label: Ship order}
  - {id: done, kind: end}
edges:
  - start -> check -> fork -> ship -> done
"""
WITHOUT_SHIP = ORDER.replace("  - {id: ship, kind: user_task, label: Ship order}\n", "").replace(
    "ship -> ", ""
)


class Talk:
    """One user's calls about the comments of one draft."""

    def __init__(self, desk, draft):
        self.desk, self.draft = desk, draft
        self.path = draft.get_absolute_url().removeprefix("/designer/") + "comments/"

    def do(self, action, status=200, **body):
        return self.desk.post(self.path + action, status, **body)

    def say(self, text="Why?", status=200, **body):
        return self.do("post", status, **{"token": new_token(), "text": text, **body})

    def threads(self):
        return self.desk.get(self.path).json()["threads"]

    def texts(self):
        comments = (thread["comments"] for thread in self.threads())
        return [["".join(part["text"] for part in it["parts"]) for it in each] for each in comments]

    def places(self):
        """The id of each thread's element, or its title if it is deleted."""
        return [
            f"({it['element']['title']})" if it["detached"] else it["element"]["id"] for it in self.threads()
        ]

    def people(self, text=""):
        return [person["name"] for person in self.do("people", text=text)["people"]]

    def mentions(self):
        return [it.comment.text for it in self.desk.client.get("/designer/").context["mentions"]]

    def save(self, xml):
        self.draft.refresh_from_db()
        self.desk.save(self.draft, xml)
        self.draft.refresh_from_db()


@pytest.fixture
def talk(desk):
    return Talk(desk, desk.upload(ORDER))


@pytest.fixture
def talk_of(talk, desk_of):
    return lambda *roles, **options: Talk(desk_of(*roles, **options), talk.draft)


def test_a_viewer_takes_part_and_the_draft_stays_as_it_was(talk, talk_of):
    viewer, before = talk_of("viewer"), Draft.objects.values().get()
    thread = viewer.say(" Who checks? ", element="check")["thread"]
    talk.say("Sales.", thread=thread)
    talk.say("All of it")
    viewer.do("resolve", thread=thread, resolved=True)
    first, second = talk.threads()
    assert (first["element"]["title"], first["resolved"]["by"], second["element"]) == (
        "Check order",
        "viewer",
        None,
    )
    assert [(it["author"], it["own"]) for it in first["comments"]] == [("viewer", False), ("analyst", True)]

    talk.say("Or finance.", thread=thread)
    assert talk.threads()[0]["resolved"] is None
    assert talk.texts() == [["Who checks?", "Sales.", "Or finance."], ["All of it"]]
    after = Draft.objects.values().get()
    assert after.pop("activity") > before.pop("activity")
    assert after == before


def test_only_the_author_edits_and_deletes_and_replies_stay(talk, talk_of):
    admin = talk_of("admin")
    thread = talk.say("Frist")["thread"]
    admin.say("Reply", thread=thread)
    first, reply = (it["id"] for it in talk.threads()[0]["comments"])
    admin.do("edit", 403, comment=first, text="Mine now")
    admin.do("delete", 403, comment=first)
    talk.do("edit", comment=first, text="First")
    assert talk.texts() == [["First", "Reply"]] and talk.threads()[0]["comments"][0]["edited"]

    for _ in range(2):
        talk.do("delete", comment=first)
    assert talk.texts() == [["", "Reply"]]
    talk.do("edit", 404, comment=first, text="Back")
    admin.do("delete", comment=reply)
    assert not Comment.objects.exists()
    assert "has been deleted" in talk.say(status=404, thread=thread)["detail"]


def test_a_repeated_post_appears_once(talk, talk_of):
    viewer = talk_of("viewer")
    assert viewer.say("Hi @analyst", token="a1") == viewer.say("Hi @analyst", token="a1")
    viewer.say("Something else", 409, token="a1")
    talk.say("Hi", token="a1")
    assert talk.texts() == [["Hi @analyst"], ["Hi"]]


@pytest.mark.django_db(transaction=True)
def test_two_posts_at_once_appear_once(talk, talk_of):
    tabs = [talk_of("viewer"), talk_of("viewer")]
    at_once(*(lambda tab=tab: tab.say(token="a1", element="check") for tab in tabs))
    assert talk.texts() == [["Why?"]]


def test_bad_input_is_refused_by_name_and_stores_nothing(talk, talk_of, desk, monkeypatch):
    assert "Write something" in talk.say(" \n", 400)["detail"]
    assert "at most 5,000 characters" in talk.say("é" * 5001, 400)["detail"]
    assert "not in the saved draft" in talk.say(status=409, element="nowhere")["detail"]
    for body in ({"text": "\0"}, {"text": None}, {"thread": 2**70}, {"token": ""}):
        talk.say(status=400, **body)
    talk.say(status=409, element="")
    talk_of("viewer")
    monkeypatch.setattr(mentions, "MAX_MENTIONS", 1)
    assert "mentions at most 1" in talk.say("@viewer @analyst", 400)["detail"]
    assert not Thread.objects.exists()

    elsewhere = Talk(desk, desk.upload(ORDER))
    thread = elsewhere.say("é" * 5000)["thread"]
    talk.say(status=404, thread=thread)
    talk.do("edit", 404, comment=Comment.objects.get().pk, text="x")
    monkeypatch.setattr(discussion, "MAX_COMMENTS", 1)
    assert "at most 1 comments" in elsewhere.say(status=400, thread=thread)["detail"]


@pytest.mark.parametrize("role", ["participant", "worker", "viewer"])
def test_who_cannot_see_the_draft_has_no_part_in_it(talk, talk_of, monkeypatch, role):
    other = talk_of(role, name="outsider")
    thread = talk.say("Before, @outsider")["thread"]
    hidden = lambda user: frozenset() if user.username == "outsider" else None  # noqa: E731
    monkeypatch.setattr(visibility, "visible_processes", hidden)
    status = 404 if role == "viewer" else 403
    other.desk.get(other.path, status)
    body = {"token": "a1", "text": "x", "thread": thread, "comment": 1, "comments": [1], "resolved": True}
    for action in ("post", "edit", "delete", "resolve", "seen", "people", "find"):
        other.do(action, status, **body)
    assert talk.people() == ["analyst"]
    assert talk.say("@outsider @nobody")["unknown"] == ["outsider", "nobody"]
    assert not Comment.objects.last().mentions.exists()
    assert "Before" not in other.desk.client.get("/designer/").text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask @ann.", ["ann"]),
        ("(@ANN), @ann.lee: and @ann", ["ann", "ann.lee", "ann"]),
        ("@bo@shop.invalid!\n@jörg's", ["bo@shop.invalid", "jörg"]),
        ("ann@ann.lee @anna @ann.smith @ann-marie @ @@ann @left", []),
    ],
)
def test_what_counts_as_a_mention(talk, user_with, django_user_model, text, expected):
    for name in ("ann", "ann.lee", "bo@shop.invalid", "jörg", "left"):
        user_with("viewer", name=name)
    django_user_model.objects.filter(username="left").update(is_active=False)
    talk.say(text)
    assert [it["user"] for it in talk.threads()[0]["comments"][0]["parts"] if it["user"]] == expected
    assert talk.texts() == [[text]]
    assert (talk.people("L"), talk.people("JÖ")) == (["analyst", "ann.lee", "bo@shop.invalid"], ["jörg"])


def test_a_mention_shows_in_the_library_until_it_is_read_or_taken_back(talk, talk_of):
    viewer = talk_of("viewer")
    thread = talk.say("<b>Look</b>, @viewer and @analyst", element="check")["thread"]
    page = viewer.desk.client.get("/designer/").text
    assert "&lt;b&gt;Look" in page and f'href="/designer/{talk.draft.pk}/?thread={thread}"' in page
    assert "unread mention" in page and "open thread" in page
    assert talk.mentions() == []

    [comment] = viewer.threads()[0]["comments"]
    talk.say("Now, @viewer", thread=thread)
    viewer.do("seen", comments=[comment["id"]])
    talk.do("edit", comment=comment["id"], text="Do look, @viewer")
    assert viewer.mentions() == ["Now, @viewer"]
    talk.do("edit", comment=Comment.objects.last().pk, text="Never mind")
    assert viewer.mentions() == []


def test_a_mention_is_mailed_once_and_a_failure_loses_nothing(
    talk, talk_of, durable_engine, settings, monkeypatch, django_user_model
):
    def mailed(action, **body):
        talk.do(action, **body)
        return sent()

    def sent():
        durable_engine.run_until_idle()
        found, mail.outbox = mail.outbox, []
        return found

    for name, address in {"ann": "ann@shop.invalid", "bo": "", "cy": "no address"}.items():
        talk_of("viewer", name=name)
        django_user_model.objects.filter(username=name).update(email=address)
    assert mailed("post", token="a", text="@ann, mail is off") == []

    settings.INTERLOCK_EMAIL_FROM, settings.INTERLOCK_URL = "flows@shop.invalid", "https://flows.invalid/"
    body = {"token": "b", "text": "=1 @cy @bo @ann", "element": "ship"}
    [message] = mailed("post", **body)
    assert (message.to, message.subject) == (["ann@shop.invalid"], "analyst mentioned you in “Order”")
    assert "on “Ship order”:\n> =1 @cy @bo @ann" in message.body
    assert f"https://flows.invalid{Thread.objects.last().get_absolute_url()}\n" in message.body
    assert mailed("post", **body) == mailed("edit", comment=Comment.objects.last().pk, text="@ann!") == []

    talk.do("post", token="c", text="Secret, @ann", element="ship")
    with monkeypatch.context() as patch:
        patch.setattr(visibility, "visible_processes", lambda user: () if user.username == "ann" else None)
        assert sent() == []

    ann, settings.INTERLOCK_URL = django_user_model.objects.get(username="ann"), ""
    preferences.choose(ann, preferences.Preference("digest"))
    assert mailed("post", token="e", text="Tomorrow, @ann") == []
    preferences.choose(ann, preferences.Preference("at_once"))
    [message] = sent()
    assert "> Tomorrow, @ann\nhttp://testserver/designer/" in message.body

    settings.INTERLOCK_EMAIL_FROM = "a, b"
    assert mailed("post", token="d", text="Still here, @ann") == []
    assert talk_of("viewer", name="ann").mentions()[0] == "Still here, @ann"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"ship": "send"}, ["send", "fork", "fork_to_send"]),
        ({"fork": "split"}, ["ship", "split", "split_to_ship"]),
        ({"ship": "send", "Ship": "Send"}, ["send", "fork", "fork_to_send"]),
        ({"ship": "send", "fork": "split", "check": "vet"}, ["send", "split", "split_to_send"]),
        ({"ship": "X", "check": "ship", "X": "check"}, ["check", "fork", "fork_to_check"]),
        ({"ship, kind: user_task": "ship, kind: manual_task"}, ["ship", "fork", "fork_to_ship"]),
        (
            {"ship, kind: user_task, label: Ship order": "pay, kind: task", "ship": "pay"},
            ["(Ship order)", "fork", "(fork → Ship order)"],
        ),
    ],
)
def test_a_thread_follows_an_edit_in_yaml_and_its_undo(talk, changes, expected):
    ids, original, text = ["ship", "fork", "fork_to_ship"], talk.draft.xml, ORDER
    for id_ in ids:
        talk.say(element=id_)
    for old, new in changes.items():
        text = text.replace(old, new)
    talk.save(talk.desk.post("merge", xml=original, yaml=text)["xml"])
    assert talk.places() == expected
    talk.save(original)
    assert talk.places() == ids


def test_a_deleted_element_keeps_its_last_name_and_no_other_takes_its_thread(talk, drawn):
    talk.say(element="ship")
    renamed = ORDER.replace("Ship order", "Check order")
    talk.save(drawn(renamed))
    activity = talk.draft.activity
    talk.save(drawn(WITHOUT_SHIP))
    assert talk.places() == ["(Check order)"] and talk.draft.activity > activity
    talk.save(drawn(ORDER.replace("ship", "pay").replace("Ship", "Pay")))
    assert talk.places() == ["(Check order)"]
    talk.save(drawn(WITHOUT_SHIP))
    talk.save(drawn(renamed.replace("ship", "pasted")))
    assert talk.places() == ["pasted"]


def test_a_thread_stays_with_its_rule_when_a_deployment_numbers_the_rules_anew(desk):
    def deploy(text):
        WorkflowEngine.durable().publish(text)
        desk.get("decisions/")

    deploy(DISCOUNT)
    talk = Talk(desk, DecisionDraft.objects.get())
    for id_ in ("discount", "discount_rule2", "input_2"):
        talk.say(element=id_)
    titles = [it["element"]["title"] for it in talk.threads()]
    assert titles == ["Discount", "Rule 2 of Discount", "Column tier of Discount"]
    deploy(DISCOUNT.replace("rules:\n", "rules:\n  - {when: ['< 0', '-'], then: [1]}\n"))
    assert talk.places() == ["discount", "discount_rule3", "input_2"]
    deploy(DISCOUNT.replace("  - {when: ['>= 1000', '-'], then: [0.10]}\n", ""))
    assert talk.places() == ["discount", "(Rule 3 of Discount)", "input_2"]
    deploy(DISCOUNT)
    assert talk.places() == ["discount", "discount_rule2", "input_2"]
    deploy(DISCOUNT.replace("0.10", "0.12"))
    assert talk.places() == ["discount", "discount_rule2", "input_2"]


def test_threads_move_to_the_draft_that_replaces_theirs_and_their_links_follow(talk, desk):
    desk.publish(talk.draft)
    thread = talk.say("Marker", element="check")["thread"]
    talk.say(element="ship")
    heir = Talk(desk, desk.upload(WITHOUT_SHIP.replace("check", "vet")))
    desk.publish(heir.draft, replace=True, numbers={"order": 2})
    assert (talk.places(), heir.places()) == ([], ["vet", "(Ship order)"])
    assert talk.do("find", thread=thread) == {"url": f"/designer/{heir.draft.pk}/?thread={thread}"}
    assert talk.do("find", thread=thread + 99) == {"url": None}
    assert "Marker" not in WorkflowEngine.durable().deployment("order").source

    with transaction.atomic():
        anchors.move_threads(heir.draft, talk.draft)
    assert (talk.places(), heir.places()) == (["check", "ship"], [])
