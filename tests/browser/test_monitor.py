"""Live pages that leave alone what the user is in the middle of."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.monitor.pages import ORDER
from tests.monitor.test_report_pages import CLAIM
from tests.support.accessibility import assert_accessible


@pytest.fixture(scope="module")
def api(server):
    api = server.api()
    api.post("definitions/", json={"source": ORDER}).raise_for_status()
    return api


def start(api, id_):
    api.post(
        "instances/", json={"definition": "order", "id": id_, "variables": {"amount": 5000}}
    ).raise_for_status()


def change(api, id_, **variables):
    api.patch(f"instances/{id_}/variables/", json=variables).raise_for_status()


def test_an_update_spares_the_dialog_the_menu_the_selection_and_the_scroll(server, api, open_page):
    start(api, "edited")
    page = open_page(
        server, "operator", "/monitor/instances/edited/", viewport={"width": 1200, "height": 500}
    )
    expect(page.locator("process-diagram")).to_have_attribute("data-ready", "")
    page.get_by_text("More", exact=True).click()
    page.evaluate("scrollTo(0, 200); getSelection().selectAllChildren(document.querySelector('h1'))")
    change(api, "edited", note="first")
    expect(page.locator("#variables")).to_contain_text("first")
    assert page.evaluate("[scrollY, getSelection().toString(), more.open]") == [200, "edited", True]

    page.get_by_role("button", name="Edit amount").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Value").fill("7000")
    change(api, "edited", amount=6000)
    expect(page.locator("#variables")).to_contain_text("6000")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("it is now 6000")
    assert_accessible(page)
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_have_count(0)
    expect(page.locator("#variables")).to_contain_text("7000")


def test_the_timeline_and_the_diagram_are_ways_into_the_instance(server, api, open_page):
    start(api, "rewound")
    api.post("instances/rewound/suspend/").raise_for_status()
    page = open_page(server, "viewer", "/monitor/instances/rewound/")
    lit, slider = page.locator(".statechart [aria-current]"), page.get_by_role("slider", name="Timeline")
    expect(page.locator("html")).to_have_attribute("data-connection", "live")
    slider.press("ArrowLeft")
    expect(lit).to_have_text("Running")
    slider.press("Home")
    expect(lit).to_have_text("Created")
    expect(page.locator(".mark")).to_have_count(0)
    expect(page.locator("#variables")).to_contain_text("no variables")
    slider.press("End")
    expect(lit).to_have_text("Suspended")
    api.post("instances/rewound/resume/").raise_for_status()
    expect(lit).to_have_text("Running")
    assert slider.input_value() == slider.get_attribute("max")

    page.locator('[data-element-id="large"]').click()
    expect(page.locator("#choices")).to_contain_text("true for amount = 5000")
    page.go_back()
    expect(page.locator("#stages")).to_be_visible()

    mark = page.locator(".bjs-powered-by")
    mark.click(trial=True)  # the licence wants it uncovered


def test_the_list_filters_as_one_types_and_holds_still_under_the_pointer(server, api, open_page):
    for id_ in ("list-1", "list-2", "unlisted"):
        start(api, id_)
    page = open_page(server, "operator", "/monitor/instances/")
    rows, search = page.locator("#rows .row-link"), page.get_by_label("Search by id or value")
    expect(page.locator("html")).to_have_attribute("data-connection", "live")
    search.press_sequentially("list-")
    page.get_by_label("State").select_option("running")
    expect(page).to_have_url(re.compile(r"\?text=list-&state=running$"))
    expect(rows).to_have_text(["list-2", "list-1"])

    rows.first.hover()
    api.post("instances/list-2/suspend/").raise_for_status()
    start(api, "list-3")
    start(api, "list-4")
    expect(page.locator("#total")).to_have_text("3 instances match")
    expect(rows).to_have_text(["list-2", "list-1"])
    search.hover()
    expect(rows).to_have_text(["list-4", "list-3", "list-1"])

    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert len(Path(download.value.path()).read_text(encoding="utf-8").splitlines()) == 4

    page.get_by_label("Select all on this page").check()
    page.get_by_label("Select list-3").uncheck()
    start(api, "list-5")
    expect(page.locator("#total")).to_have_text("4 instances match")
    page.get_by_role("button", name="Act on the selection").click()
    expect(page).to_have_url(re.compile(r"batches/new/\?instance=list-4&instance=list-1$"))


def test_a_page_catches_up_with_what_happened_while_its_line_was_down(server, api, open_page):
    start(api, "offline")
    page, line = open_page(server, "viewer"), {"is up": True}

    def relay(socket):
        line["socket"] = socket
        if line["is up"]:
            socket.connect_to_server()

    page.route_web_socket("**/ws/monitor/", relay)
    page.goto("/monitor/instances/offline/")
    expect(page.locator("html")).to_have_attribute("data-connection", "live")
    line["is up"] = False
    line.pop("socket").close()
    expect(page.get_by_role("alert")).to_contain_text("Connection lost")
    api.post("instances/offline/suspend/").raise_for_status()
    expect(page.locator("#state")).to_have_text("Running")
    line["is up"] = True
    if socket := line.get("socket"):
        socket.close()
    expect(page.locator("#state")).to_have_text("Suspended")
    expect(page.get_by_role("alert")).to_have_count(0)


TWO_PROCESSES = """<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="tests"
  xmlns:b="http://www.omg.org/spec/BPMN/20100524/DI" xmlns:dc="http://www.omg.org/spec/DD/20100524/DC">
  <process id="caller" isExecutable="true"><callActivity id="call" calledElement="called"/></process>
  <process id="called" isExecutable="true">
    <subProcess id="folded"><callActivity id="{inner}" name="Inner" calledElement="missing"/></subProcess>
  </process>
  <b:BPMNDiagram id="d1"><b:BPMNPlane id="p1" bpmnElement="caller">
    <b:BPMNShape id="s1" bpmnElement="call"><dc:Bounds x="0" y="0" width="100" height="80"/></b:BPMNShape>
  </b:BPMNPlane></b:BPMNDiagram>
  <b:BPMNDiagram id="d2"><b:BPMNPlane id="p2" bpmnElement="called">
    <b:BPMNShape id="s2" bpmnElement="folded" isExpanded="false">
      <dc:Bounds x="0" y="0" width="100" height="80"/>
    </b:BPMNShape>
  </b:BPMNPlane></b:BPMNDiagram>
</definitions>"""


def test_a_called_process_has_its_own_diagram_and_is_migrated_on_it(server, api, open_page):
    def publish(inner):
        api.post("definitions/", json={"source": TWO_PROCESSES.format(inner=inner)}).raise_for_status()

    publish("old")
    api.post("instances/", json={"definition": "caller", "id": "caller"}).raise_for_status()
    page = open_page(server, "operator", "/monitor/instances/caller/")
    page.locator("#children").get_by_role("link").click()
    expect(page.locator('.marks[data-node="folded"] .mark')).to_have_text(["1", "Failed"])

    publish("new")
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Migrate to another version").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Inner becomes").select_option("")
    expect(dialog.get_by_role("button", name="Migrate")).to_be_disabled()
    dialog.get_by_label("Inner becomes").select_option("new")
    dialog.get_by_role("button", name="Migrate").click()
    expect(page.locator("process-diagram[data-ready]")).to_have_attribute("src", re.compile("version=2"))
    expect(page.locator('.marks[data-node="folded"] .mark')).to_have_text(["1", "Failed"])


def test_a_report_is_explored_and_saved_with_the_mouse(server, api, open_page):
    api.post("definitions/", json={"source": CLAIM}).raise_for_status()
    for id_, region, verdict in (("n1", "north", "pay"), ("n2", "north", "pay"), ("s1", "south", "no")):
        api.post("instances/", json={"definition": "claim", "id": id_, "variables": {"region": region}})
        [task] = api.get("tasks/", params={"instance": id_}).json()["results"]
        api.post(f"tasks/{task['id']}/complete/", json={"variables": {"verdict": verdict}}).raise_for_status()
    page = open_page(server, "viewer", "/monitor/reports/claim/?by=variable:region")
    taken = page.locator(
        '.djs-shape[data-looks="passed"]:is([data-element-id=paid], [data-element-id=declined])'
    )
    expect(taken).to_have_attribute("data-element-id", "paid")
    page.get_by_role("link", name="Check → Declined").click()
    expect(taken).to_have_attribute("data-element-id", "declined")
    assert_accessible(page)

    page.get_by_role("link", name="north").click()
    page.get_by_role("button", name="Save…").click()
    page.get_by_role("textbox", name="Name").fill("The north")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("h1")).to_have_text("The north")

    # The link of today's column must lie over its bar, which is the only green on the canvas.
    column = page.locator("#throughput .chart-column[href]").last
    page.wait_for_function(
        """(column) => {
          const canvas = document.querySelector("#throughput canvas");
          const [link, box] = [column, canvas ?? column].map((it) => it.getBoundingClientRect());
          const [x, y] = [link.x + link.width / 2 - box.x, link.height - 5];
          const [red, green] = canvas?.getContext("2d").getImageData(x, y, 1, 1).data ?? [];
          return green > red + 50;
        }""",
        arg=column.element_handle(),
    )
    column.press("ArrowLeft")
    expect(page.locator("#throughput .chart-tip:visible")).to_contain_text("0 started")
    column.click()
    expect(page.locator("#cases .row-link")).to_have_text(["n2", "n1"])

    page.goto("/monitor/reports/")
    page.get_by_role("button", name="Delete The north").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No saved report")).to_be_visible()
