"""The page, its downloads and REST say the same."""

from urllib.parse import urlsplit

from tests.event_logs.conftest import rows_in
from tests.monitor.pages import Page, words
from tests.monitor.test_report_pages import REPORT, claims  # noqa: F401


def test_the_page_its_downloads_and_rest_agree(claims, operator):  # noqa: F811
    page, files = Page(operator, f"{REPORT}?by=person"), {}
    for link in page.part("export").iter("a"):
        query = urlsplit(link.get("href")).query
        route = "event-logs" if "log=" in query else "report-tables"
        files[words(link)] = operator.get(link.get("href")).getvalue()
        same = operator.get(f"/api/v1/{route}/claim/?{query.replace('log=', 'format=')}")
        assert same.getvalue() == files[words(link)]

    whole, *people = rows_in(files["Summary"])
    figures = operator.get("/api/v1/reports/claim/?by=person").json()["figures"]
    assert page.text("stat-median").startswith("Median 7 h")
    assert float(whole["cycle_time_median_seconds"]) == figures["cycle_time"]["median"]["seconds"] == 7 * 3600
    assert "75%" in page.text("stat-on-time")
    assert float(whole["share_on_time"]) == figures["share_on_time"] == 0.75
    assert {"ada": "2", "bob": "3"}.items() <= {it["label"]: it["tasks_done"] for it in people}.items()
