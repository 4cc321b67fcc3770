from playwright.sync_api import expect


def test_the_docs_page_works_offline_and_tries_a_route(server, open_page):
    page = open_page(server, "operator")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/v1/docs/#/Messages/send-signal")
    signal = page.locator("#operations-Messages-send-signal")
    signal.get_by_role("button", name="Try it out").click()
    signal.get_by_role("button", name="Execute").click()
    expect(signal.locator(".live-responses-table")).to_contain_text('"reached": 0')
    assert all(url.startswith((server.url, "data:")) for url in asked)
