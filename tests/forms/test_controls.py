"""What is typed into each kind of field, and how the form follows it."""

import json
from zoneinfo import ZoneInfo

import pytest
from lxml import html

from tests.forms.browsing import ANSWERS, ORDER, Tab, entries_in, member
from tests.support.office import Page, url
from workflow_engine import ProcessDefinition
from workflow_engine.definition.model import FormField
from workflow_engine.feel.values import to_plain
from workflow_engine.forms import StartForm, TaskForm
from workflow_engine.store.models import Instance

START = "/tasks/start/order/"
FILLED = {"supplier": "Acme", "items__0__article": "Bolts", "items__0__price": "5", "policy": "on"}


def answer(field, typed, **options):
    posted = {f"field-it{part}": text for part, text in typed.items()}
    form = TaskForm([FormField(name="it", **field)], posted, zone=ZoneInfo("Europe/Berlin"), **options)
    return to_plain(form.variables()["it"]) if form.is_valid() else form.errors["field-it"][0]


MONEY, MOMENT = {"type": "money", "currency": ["EUR", "JPY"]}, {"type": "datetime"}


@pytest.mark.parametrize(
    ("field", "typed", "expected"),
    [
        (MONEY, {"": "1.250,5", "-currency": "EUR"}, {"amount": 1250.5, "currency": "EUR"}),
        (MONEY, {"": " ", "-currency": "EUR"}, None),
        (MONEY, {"": "1,250", "-currency": "EUR"}, "This could mean 1250 or 1.250. Type one of those."),
        (MONEY, {"": "1.000", "-currency": "EUR"}, "This could mean 1000 or 1. Type one of those."),
        (MONEY, {"": "-12.500", "-currency": "JPY"}, "This could mean -12500 or -12.5."),
        (MONEY | {"currency": "KWD"}, {"": "1.250", "-currency": "KWD"}, {"amount": 1.25, "currency": "KWD"}),
        (MONEY, {"": "1.5", "-currency": "JPY"}, "This must have no decimals in JPY."),
        (MONEY, {"": "1", "-currency": "USD"}, "This must be in EUR or JPY."),
        (MOMENT, {"": "2031-07-01T09:00"}, "2031-07-01T09:00:00+02:00"),
        (MOMENT, {"": "2031-07-01T09:00", "-zone": "Asia/Tokyo"}, "2031-07-01T09:00:00+09:00"),
        (MOMENT, {"": "2031-03-30T02:30"}, "This time does not exist in Europe/Berlin"),
        (MOMENT, {"": "2031-10-26T02:30"}, "This time comes twice in Europe/Berlin"),
        (MOMENT, {"": "2031-10-26T02:30", "-offset": "+0200"}, "2031-10-26T02:30:00+02:00"),
        (MOMENT, {"": "2031-10-26T02:30", "-offset": "+0100"}, "2031-10-26T02:30:00+01:00"),
        (MOMENT, {"": "2031-07-01"}, "This must be a date and a time"),
        (MOMENT, {"": "0001-01-01T00:00"}, "This must be a date and a time"),
        ({"type": "email"}, {"": " ada@example.com "}, "ada@example.com"),
        ({"type": "user"}, {"": "007"}, "007"),
        ({"type": "url"}, {"": "javascript:go()"}, "This must be a link"),
        ({"type": "checkbox"}, {}, False),
        ({"type": "checkbox", "required": True}, {}, "This must be ticked."),
        ({"type": "file"}, {"": "quote.pdf"}, "This must be an uploaded file"),
        ({"type": "choice", "choices": ("a", "b", "c"), "multiple": True}, {"": ["0", "2"]}, ["a", "c"]),
        ({"type": "choice", "choices": '=[1, "1"]'}, {"": '="1"'}, "1"),
        (
            {"type": "choice", "choices": "=[1, 2]"},
            {"": "=NaN"},
            "What you chose is no longer a choice. Choose again.",
        ),
    ],
)
def test_what_is_typed_becomes_a_value_or_a_fault(field, typed, expected):
    given = answer(field, typed)
    is_fault = isinstance(expected, str) and expected.startswith("This ")
    assert given.startswith(expected) if is_fault else given == expected


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (MONEY, {"amount": 12.5, "currency": "EUR"}),
        (MOMENT, "2031-10-26T02:30:00+01:00"),
        (MOMENT, "2031-07-01T09:00:05+02:00"),
        ({"type": "user", "multiple": True}, ["ada", "bob"]),
        ({"type": "choice", "choices": '=[date("2031-01-01"), 2.5]', "multiple": True}, [2.5]),
        (
            {"type": "table", "columns": [{"name": "a b"}, {"name": "ok", "type": "checkbox"}]},
            [{"a b": "x", "ok": True}],
        ),
    ],
)
def test_a_default_that_is_sent_as_it_is_shown_stays_the_same(field, value):
    fields, zone = [FormField(name="it", default=value, **field)], ZoneInfo("Europe/Berlin")
    shown = html.fromstring(str(TaskForm(fields, zone=zone)))
    form = TaskForm(fields, entries_in(shown), zone=zone)
    assert form.is_valid(), form.errors
    assert to_plain(form.variables()["it"]) == value


def test_the_documented_forms_take_the_new_types(memory):
    typed = {
        "field-supplier": "Acme",
        "field-currency": "1",
        "field-policy": "on",
        "field-items": ["a", "blank"],
    }
    typed |= {"field-items-a-article": "Bolts", "field-items-a-quantity": "3", "field-items-a-price": "2,5"}
    definition = ProcessDefinition.from_yaml(ORDER)
    assert StartForm(definition, typed | {"field-items-a-price": ""}).errors == {
        "field-items": ["Row 1, Price: This needs a value."]
    }
    start = StartForm(definition, typed)
    assert start.is_valid(), start.errors
    order = memory.start(ORDER, **start.variables())
    assert order.get_variable("total") == {"amount": 7.5, "currency": "USD"}
    fields = memory.engine.task_form(order.tasks()[0].id)
    too_much = {"field-granted": "8", "field-granted-currency": "USD", "field-decision": "0"}
    assert TaskForm(fields, too_much).errors == {"field-granted": ["Grant no more than was asked for."]}


@pytest.fixture
def ada(office, client_as):
    office.deploy(ORDER)
    return member(client_as, "ada")


def started(office):
    return office.engine.instance(Instance.objects.get().id)


def test_a_hidden_field_keeps_what_was_typed_and_stores_nothing(office, ada):
    tab = Tab(ada, START)
    assert not tab.texts("//textarea")
    assert tab.type(urgent="on").value("why") == "A machine is down"
    tab.type(why="").type(urgent=[]).type(urgent="on")
    assert tab.value("why") == ""
    tab.type(why="Fire").type(urgent=[])
    assert not tab.texts("//textarea")
    assert tab.type(urgent="on").texts("//textarea") == ["Fire"]
    assert tab.send(urgent=[], **FILLED)
    assert not {"why", "needed_by"} & started(office).snapshot().variables.keys()


def test_a_computed_choice_means_the_same_after_its_list_has_changed(office, ada):
    tab = Tab(ada, START)
    moment = {"urgent": "on", "needed_by": "2031-01-01T10:00"}
    office_ = tab.option("Office")
    tab.type(**FILLED, **moment)
    assert not tab.send(centre=office_)
    assert tab.errors() == {"centre": "What you chose is no longer a choice. Choose again."}


def test_a_fault_is_told_when_its_field_is_left_and_an_empty_one_only_when_sent(ada):
    tab = Tab(ada, START)
    assert tab.type(focus="field-contact", contact="ada@").errors() == {}
    assert list(tab.type().errors()) == ["contact"]
    assert not tab.send(items__0__price="x")
    assert list(tab.errors()) == ["supplier", "contact", "items-0-article", "items-0-price", "policy"]
    assert tab.value("items-0-price") == "x"
    assert list(tab.type(**FILLED).errors()) == ["contact"]


def test_sums_and_notes_follow_the_currency(ada):
    tab = Tab(ada, START).type(items__0__price="600", items__0__quantity="2")
    tab.type(currency=tab.option("USD"))
    assert [it.replace("\xa0", " ") for it in tab.texts("//*[@id='id_field-total_field']/div")] == [
        "1,200.00 USD"
    ]
    assert tab.texts("//*[@class='note']") == ["Orders over 1000 need a second approval."]


def test_an_outcome_that_brings_up_a_field_shows_it_first(office, ada):
    order = office.engine.start("order", None, ANSWERS)
    tab = Tab.on(ada, order)
    assert not tab.type(comment="Ask again").send()
    assert list(tab.errors()) == ["decision"]
    assert not tab.send("Send back")
    assert "more to fill in" in tab.notices()
    assert tab.type(advice="Try Bolt & Co").texts("//input[@name='field-advice'][@type='text']")
    assert not tab.send()  # what was pressed before is not an answer
    assert not tab.send("Send back") and tab.send("Send back")
    assert (order.get_variable("decision"), order.get_variable("advice")) == ("back", "Try Bolt & Co")


def test_a_table_may_have_more_cells_than_django_takes_fields(office, ada):
    tab = Tab(ada, START)
    entries = tab.entries(**FILLED, items=[str(row) for row in range(340)])
    for row in range(340):
        entries |= {f"field-items-{row}-{name}": "1" for name in ("article", "quantity", "price")}
    assert ada.post(tab.sends, {"entries": json.dumps(entries)}).status_code == 204
    assert started(office).get_variable("total")["amount"] == 340
    assert ada.post(tab.follows, {"entries": "[1"}).status_code == 400


def test_a_search_finds_the_names_of_those_whom_the_field_allows(office, ada, client_as, user_with):
    office.deploy(ORDER.replace("{name: buyer, type: user}", "{name: buyer, type: user, groups: [Staff]}"))
    people = type(ada.user).objects
    for number in range(12):
        people.get(pk=user_with("participant", name=f"kim{number}").pk).groups.add(*ada.user.groups.all())
    user_with("participant", name="kim-outside")
    people.filter(username="kim0").update(is_active=False)
    people.filter(username="ada").update(first_name="Ada", last_name="Kimball", email="secret@example.com")
    tab = Tab(ada, START)
    found = tab.type(focus="field-buyer", buyer="KIM").texts("//*[@role='option']")
    assert (len(found), {"kim0", "kim-outside"} & set(found)) == (8, set())
    assert tab.type(focus="field-buyer", buyer="kimb ada").texts("//*[@role='option']") == ["Ada Kimball ada"]
    assert not tab.type(focus="field-buyer", buyer="secret").texts("//*[@role='option']")
    stranger = client_as("participant", name="eve")
    assert stranger.post(tab.follows, tab.entries()).status_code == 403


def test_a_requester_cannot_read_another_form_through_the_version(office, ada):
    tab = Tab(ada, START)
    for address in (tab.follows, tab.sends):
        assert ada.post(address, tab.entries() | {"version": "invoice/1"}).status_code == 400
    assert not {"id", "others", "reason"} & tab.entries().keys()


def test_a_newer_version_keeps_the_meaning_of_a_choice_and_the_rows(office, ada):
    tab = Tab(ada, START)
    tab.type(**FILLED, currency=tab.option("USD"))
    office.deploy(
        ORDER.replace("[EUR, USD], default", "[USD, CHF, EUR], default").replace("min: 1,", "min: 0,")
    )
    assert not tab.send()
    assert "version 2" in tab.notices()
    assert tab.send()
    assert started(office).get_variable("total") == {"amount": 5, "currency": "USD"}
    assert tab.response["HX-Redirect"].startswith(url("interlock_tasks:requests"))


def test_a_task_says_who_asked_unless_its_inputs_keep_that_back(office, ada):
    def heading(source):
        office.deploy(source)
        [task] = office.engine.start("order", None, ANSWERS, "bob").tasks()
        return Page(ada.get(url("interlock_tasks:task", task.id))).texts("//article/header/p")

    titled = ORDER + "title: '=\"Order for \" + supplier'\n"
    assert heading(titled) == ["Purchase order · Order for Acme"]
    assert heading(titled.replace("    inputs:", "    # inputs:"))[0].endswith("started by bob")


def test_a_task_that_has_gained_a_form_is_not_completed_unseen(office, ada):
    instance = office.start("{id: p, nodes: [{id: do, kind: user_task}]}")
    tab = Tab.on(ada, instance)
    office.deploy("{id: p, nodes: [{id: do, kind: user_task, form: [{name: remark, default: Fine}]}]}")
    instance.migrate(2)
    assert not tab.send()
    assert tab.send()
    assert instance.get_variable("remark") == "Fine"
