"""The layout and the shared scripts, in a browser, on the pages for users and tokens."""

from playwright.sync_api import expect

from tests.support.seed import PASSWORD


def test_a_stranger_signs_in_by_keyboard_and_out_again(server, open_page):
    page = open_page(server, path="/accounts/me/")
    page.get_by_label("Username").fill("viewer")
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Wrong username or password")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Password and tokens")

    page.locator("summary", has_text="Account menu").click()
    expect(page.get_by_role("link", name="Users and roles")).to_have_count(0)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in to Interlock")


def test_the_theme_follows_the_system_until_switched(server, open_page):
    dark, light = "rgb(14, 16, 20)", "rgb(248, 249, 251)"
    page = open_page(server, "viewer", "/accounts/me/", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.get_by_role("button", name="Switch between light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", light)
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)


def test_an_admin_adds_a_user_and_gives_and_revokes_a_token(server, open_page):
    page = open_page(server, "admin", "/accounts/users/")
    page.get_by_role("button", name="Add user").click()
    page.get_by_label("Username").fill("viewer")
    page.get_by_role("button", name="Create user").click()
    expect(page.get_by_role("dialog")).to_contain_text("already a user")
    page.get_by_label("Username").fill("billing")
    page.get_by_role("button", name="Create user").click()

    name = "<img src=x onerror=alert(1)>"
    page.get_by_role("button", name="New token").click()
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Create token").click()
    expect(page.locator("#secret")).to_contain_text("ilk_")
    expect(page.get_by_role("rowheader")).to_have_text(name)

    for answer in ("Cancel", "Revoke"):
        page.get_by_role("table").get_by_role("button", name="Revoke").click()
        page.get_by_role("dialog").get_by_role("button", name=answer).click()
    expect(page.locator(".toast")).to_have_text("The token is revoked.")
    expect(page.get_by_role("heading", name="No tokens")).to_be_visible()


def test_an_inline_script_does_not_run(server, open_page):
    open_page.allow("Content Security Policy")
    page = open_page(server, "viewer", "/accounts/me/")
    page.evaluate("""() => {
        const script = document.createElement("script");
        script.textContent = "document.title = 'ran'";
        document.head.append(script);
    }""")
    assert page.title() == "Password and tokens · Interlock"
