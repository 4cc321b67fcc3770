"""A form with every kind of field, filled in as a person would."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.accessibility import findings

ORDER = (Path(__file__).parents[1] / "forms" / "order.yaml").read_text()
QUOTE = {"name": "quote.txt", "mimeType": "text/plain", "buffer": b"12.50 each"}


def test_a_request_is_filled_in_resumed_on_a_phone_and_decided(site, open_page):
    site.serve()
    api = site.api()
    api.post("definitions/", json={"source": ORDER}).raise_for_status()
    page = open_page(site, "operator", "/tasks/start/order/", timezone_id="Europe/Berlin")
    page.get_by_label("Supplier", exact=True).fill("Acme")
    page.get_by_label("Article").fill("Bolts")
    page.get_by_label("Price").press_sequentially("1.250,5", delay=120)
    expect(page.get_by_text("need a second approval")).to_be_visible()
    page.keyboard.type("0")  # the focus and the caret have stayed
    page.keyboard.press("Enter")
    page.keyboard.type("Nuts")
    second = page.get_by_role("group", name="Row 2")
    second.get_by_label("Price").fill("2")
    page.get_by_role("button", name="Add a row").click()
    page.get_by_role("button", name="Remove row 3").press("Enter")
    expect(page.locator("#id_field-total_field")).to_contain_text("1,252.50")

    page.get_by_role("checkbox", name="It is urgent").check()
    expect(page.get_by_label("Why it is urgent")).to_have_value("A machine is down")
    page.get_by_label("Why it is urgent").fill("The press is down")
    page.get_by_label("Plant").check()
    page.get_by_role("checkbox", name="It is urgent").uncheck()
    expect(page.get_by_label("Why it is urgent")).to_have_count(0)
    page.get_by_role("checkbox", name="It is urgent").check()
    expect(page.get_by_label("Why it is urgent")).to_have_value("The press is down")
    page.get_by_label("Needed by").fill("2031-10-26T02:30")
    page.get_by_label("Which of the two").select_option("+0100")

    page.get_by_label("Quotes").set_input_files([QUOTE, QUOTE | {"name": "wrong.txt"}])
    page.get_by_role("button", name="Remove wrong.txt").click()
    page.get_by_role("combobox", name="Buyer").fill("anal")
    page.get_by_role("option", name="analyst").click()
    page.get_by_role("combobox", name="Watchers").fill("adm")
    expect(page.get_by_role("option", name="admin")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Remove admin")).to_be_visible()
    page.get_by_role("button", name="Start instance").click()
    expect(page.get_by_label("I have read the policy")).to_be_focused()
    assert findings(page) == []

    phone = open_page(site, "operator", "/tasks/start/order/", viewport={"width": 390, "height": 800})
    expect(phone.get_by_text("Draft restored")).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    phone.get_by_label("I have read the policy").check()
    phone.get_by_role("button", name="Start instance").click()
    expect(phone.get_by_text("The instance has started.")).to_be_visible()
    [task] = api.get("tasks/").json()["results"]
    variables = api.get(f"instances/{task['instance_id']}/").json()["variables"]
    assert [(it["article"], it["sum"]["amount"]) for it in variables["items"]] == [
        ("Bolts", 1250.5),
        ("Nuts", 2),
    ]
    assert [it["name"] for it in variables["quotes"]] == ["quote.txt"]
    expected = {
        "needed_by": "2031-10-26T02:30:00+01:00",
        "buyer": "analyst",
        "watchers": ["admin"],
        "centre": "Plant",
    }
    assert {name: variables[name] for name in expected} == expected

    page.goto(f"/tasks/{task['id']}/")
    page.get_by_role("textbox", name="Granted").fill("5000")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Grant no more than was asked for.")).to_be_visible()
    page.get_by_role("button", name="Discard").click()
    page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    expect(page.get_by_role("textbox", name="Granted")).to_have_value("1252.50")
    page.get_by_role("textbox", name="Granted").press("Enter")
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_role("textbox", name="Comment", exact=True)).to_be_focused()
    page.keyboard.type("Too dear")
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_text("You chose “Reject”.")).to_be_visible()
