"""Fills in a page's form as its script would, with Django's test client."""

from pathlib import Path

from django.contrib.auth.models import Group
from lxml import html

from tests.support.office import Page, url

ORDER = (Path(__file__).parent / "order.yaml").read_text()
ROW = {"article": "Bolts", "quantity": 2, "price": 5}
ANSWERS = {"supplier": "Acme", "currency": "EUR", "items": [ROW], "policy": True}


def member(client_as, name):
    client = client_as("participant", name=name)
    client.user.groups.add(Group.objects.get_or_create(name="staff")[0])
    return client


def entries_in(root):
    entries = {}
    for control in root.xpath("(.//input | .//textarea | .//select)[@name][not(ancestor::template)]"):
        if control.get("type") not in ("radio", "checkbox") or control.checked:
            text = control.get("value", control.value) or ""
            entries.setdefault(control.name, []).append(text.removeprefix("\n"))
    return entries


class Tab:
    """Keyword arguments are fields, with `__` for the hyphens in a part's name."""

    def __init__(self, client, address):
        self.client = client
        [form] = Page(client.get(address)).all("//form[.//*[@data-answers]]")
        [self.root] = form.xpath(".//*[@data-answers]")
        self.sends, self.follows = form.get("hx-post"), self.root.get("data-answers")

    @classmethod
    def on(cls, client, instance):
        return cls(client, url("interlock_tasks:task", instance.tasks()[0].id))

    def entries(self, **typed):
        return entries_in(self.root) | {
            f"field-{name.replace('__', '-')}": value for name, value in typed.items()
        }

    def post(self, address, entries):
        response = self.client.post(address, entries)
        if response.status_code == 200:
            self.root = html.fromstring(f"<div>{response.text}</div>")
        return response

    def type(self, focus="", **typed):
        assert self.post(self.follows, self.entries(**typed) | {"focus": focus}).status_code == 200
        return self

    def send(self, press=None, **typed):
        """Returns whether it went through."""
        pressed = {it.get("name"): it.get("value") for it in self.root.iter("button") if it.text == press}
        self.response = self.post(self.sends, self.entries(**typed) | (pressed if press else {}))
        return self.response.status_code == 204

    def discard(self):
        self.post(self.follows, self.entries() | {"discard": "yes"})

    def value(self, name):
        return self.entries().get(f"field-{name}", [None])[-1]

    def option(self, label):
        [value] = self.root.xpath(f".//label[normalize-space()='{label}']/input/@value")
        return value

    def texts(self, path):
        return [" ".join(it.text_content().split()) for it in self.root.xpath(f".{path}")]

    def errors(self):
        lists = self.root.xpath(".//ul[contains(@class, 'errorlist')]")
        return {
            it.get("id").removeprefix("id_field-").removesuffix("_error"): it.text_content() for it in lists
        }

    def notices(self):
        return " ".join(self.texts("//*[@role='alert']"))

    def status(self):
        return self.texts("//*[@id='draft-status']")[0]
