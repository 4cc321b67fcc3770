import pytest
from django.urls import reverse

from tests.monitor.pages import Page, lose
from workflow_engine.store.parts import PAGE_BYTES

SCANS = """
id: scans
nodes: [{id: tell, kind: intent_task}, {id: file, kind: service_task, handler: file}]
edges: [tell -> file]
"""


@pytest.mark.parametrize(
    ("name", "rows", "onward"),
    [("intents", "intents", "Next"), ("attention", "entries", "Next page"), ("messages", "messages", "Next")],
)
def test_a_page_of_large_rows_is_shorter_and_leads_to_the_rest(
    database, client, user_with, name, rows, onward
):
    client.force_login(user_with("viewer"))
    database.handle("file", lose)
    scan = "x" * (PAGE_BYTES // 2)
    for number in range(3):
        if name == "messages":
            database.engine.send_message("scanned", number, {"scan": scan})
        else:
            database.start(SCANS, scan=scan)
    url = reverse(f"interlock_monitor:{name}")
    first = Page(client, url)
    second = first.link(onward)
    assert (len(first.rows(rows)), len(second.rows(rows))) == (2, 1)
