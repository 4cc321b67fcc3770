"""Values as people read them."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest
from django.utils import timezone
from lxml import html

from tests.files.offers import PURCHASE
from workflow_engine import ProcessDefinition, files
from workflow_engine.definition.model import FormField
from workflow_engine.feel.values import to_stored
from workflow_engine.forms.showing import facts, for_people

FILE = {"file": "file_" + "a" * 32, "name": "<b>.pdf", "size": 1_250_001, "type": "application/pdf"}


def read(markup):
    return html.fragment_fromstring(markup, create_parent=True)


def texts(markup, path):
    return [it.text_content() for it in read(markup).xpath(path)]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *((empty, "—") for empty in (None, "", [], {})),
        (False, "No"),
        (0, "0"),
        (2031, "2031"),
        (1e-7, "0.0000001"),
        (Decimal("12345678901234567890.123456789"), "12345678901234567890.123456789"),
        ({"amount": 1250.5, "currency": "EUR"}, "1,250.50 EUR"),
        ({"amount": -1250, "currency": "JPY"}, "-1,250 JPY"),
        ({"amount": Decimal("99999999999999999.9951"), "currency": "KWD"}, "99,999,999,999,999,999.9951 KWD"),
        (date(2030, 1, 31), "Jan 31, 2030"),
        ("2030-01-31", "Jan 31, 2030"),
        ("2030-13-31", "2030-13-31"),
        (datetime(2030, 1, 31, 23, 30, tzinfo=UTC), "Feb 1, 2030, 08:30 JST"),
        (datetime(2030, 1, 31, 23, 30), "Jan 31, 2030, 23:30"),
        (time(9, 5), "09:05"),
        (timedelta(days=1, hours=2, seconds=10), "1 day 2 hours 10 seconds"),
        (timedelta(seconds=-1.5), "minus 1.5 seconds"),
        (timedelta(), "0 seconds"),
        ({"$duration": "P1Y2M"}, "1 year 2 months"),
        ("P1D", "P1D"),
        (["red", 2, True], "red, 2, Yes"),
        (FILE, "<b>.pdf 1.3 MB"),
        ("<script>x</script>", "<script>x</script>"),
    ],
)
def test_a_value_is_written_for_people(value, text):
    with timezone.override("Asia/Tokyo"):
        assert read(for_people(to_stored(value))).text_content() == text


@pytest.mark.parametrize(
    ("value", "links"),
    [
        ('https://example.com/?a="b"&c', ['https://example.com/?a="b"&c']),
        ("ada@example.com", ["mailto:ada@example.com"]),
        (FILE, [f"/tasks/files/{FILE['file']}/"]),
        ("javascript:alert(1)//https://example.com", []),
        ("https://bank.example@example.com/", []),
        ("ada@example.com?bcc=bob@example.com", []),
    ],
)
def test_only_harmless_addresses_become_links(value, links):
    assert read(for_people(value)).xpath("//a/@href") == links


def test_a_list_of_mappings_is_a_table_in_the_authors_order():
    kinds = [{"value": "hw", "label": "Hardware"}]
    columns = [{"name": "what", "label": "<Item>"}, {"name": "kind", "type": "choice", "choices": kinds}]
    field = FormField(name="items", type="table", columns=columns)
    rows = [{"unitPrice": {"amount": 5, "currency": "USD"}, "kind": "hw", "what": "Pen"}, {"in_stock": 3}]
    table = for_people(rows, field)
    assert texts(table, "//th") == ["<Item>", "Kind", "Unit price", "In stock"]
    assert texts(table, "//td") == ["Pen", "Hardware", "5.00 USD", "—", "—", "—", "—", "3"]
    assert texts(table, "//th[@class='end']") == ["Unit price", "In stock"]


def test_facts_take_the_labels_of_the_forms_unless_those_disagree():
    source = PURCHASE.replace("name: notes, type: file", "name: memo, label: Second memo, type: file")
    shown = facts(
        {"ship_to": {"city": "Ulm"}, "memo": None, "offer": FILE}, ProcessDefinition.from_yaml(source).graph
    )
    assert texts(shown, "//dt") == ["The offer", "Memo", "Ship to", "City"]


def test_facts_keep_the_order_of_a_tasks_inputs():
    graph = ProcessDefinition.from_yaml(PURCHASE.replace("{offer: =offer}", "{z: 1, offer: =offer}")).graph
    assert texts(facts({"z": 1, "offer": FILE}, graph), "//dt") == ["Z", "The offer"]


def test_a_huge_value_is_cut_and_says_what_is_left_out():
    deep = "end"
    for _ in range(30):
        deep = {"a": deep}
    wide = {f"c{n}": n for n in range(23)}
    for value, notes in [
        ([{"n": n} for n in range(50_000)], ["49,000 more rows are not shown."]),
        ([wide] * 600, ["100 more rows are not shown.", "3 more columns are not shown."]),
        (["x" * 20_000] * 11, ["1 more item is not shown."]),
        ("x" * 20_005, ["5 more characters are not shown."]),
        (deep, ["What is nested deeper is not shown."]),
    ]:
        assert texts(for_people(value), "//p") == notes


def test_the_pages_link_to_a_file(office, client_as):
    operator, offer = client_as("operator"), files.store("offer.pdf", b"a")
    instance = office.start(
        "id: p\nnodes: [{id: ask, kind: user_task}]", papers={"offer": offer}, term=timedelta(30)
    )
    [task] = operator.get("/api/v1/tasks/").json()["results"]
    for url in (f"/monitor/instances/{instance.id}/", f"/tasks/{task['id']}/"):
        page = operator.get(url).text
        assert html.fromstring(page).xpath("//a[.='offer.pdf']/@href") == [f"/tasks/files/{offer['file']}/"]
    assert "30 days" in page
