"""Reading the monitor's pages, and using their buttons, without a browser."""

import json
from urllib.parse import quote

from lxml import html

from workflow_engine import TaskRefused

ORDER = """
id: order
name: Order
variables: [{name: amount, type: number, required: true}]
nodes:
  - {id: start, kind: start}
  - {id: large, kind: exclusive_gateway, label: Large}
  - {id: approve, kind: user_task, label: Approve}
  - {id: late, kind: boundary, label: Late, attached_to: approve, timer: {duration: 2d}}
  - {id: ship, kind: service_task, label: Ship, handler: ship}
  - {id: paid, kind: catch, label: Paid, message: paid}
  - {id: end, kind: end, output: {total: =amount}}
  - {id: dropped, kind: end}
edges:
  - start -> large
  - {id: big, source: large, target: approve, condition: amount > 1000}
  - {id: small, source: large, target: ship, default: true}
  - approve -> ship -> paid -> end
  - late -> dropped
"""


def refuse(task):
    raise TaskRefused(f"Dock {len(task.instance_id)} is closed", retry=False)


def lose(task):
    raise ConnectionError("The line dropped")


def words(element):
    return " ".join(" ".join(element.itertext()).split())


class Page:
    def __init__(self, client, url, **query):
        self.client, self.url = client, url
        response = client.get(url, query or None)
        assert response.status_code == 200, response.content
        self.root = html.fromstring(response.content.decode())

    def part(self, id_):
        return self.root.get_element_by_id(id_)

    def has(self, id_):
        return self.root.get_element_by_id(id_, None) is not None

    def text(self, id_=None):
        return words(self.part(id_) if id_ else self.root)

    def rows(self, id_):
        return [[words(cell) for cell in row] for row in self.part(id_).xpath(".//tr[not(parent::thead)]")]

    def buttons(self, id_="main"):
        """The acts on offer, by their names on the page."""
        found = self.part(id_).xpath(".//button[@hx-post or @data-dialog]")
        return {it.get("aria-label") or words(it): it.get("hx-post") or it.get("data-dialog") for it in found}

    def link(self, text):
        """The page that a link leads to, or None if there is no such link."""
        for link in self.root.xpath("//main//a"):
            if words(link) == text:
                href = link.get("href")
                return Page(self.client, self.url.partition("?")[0] + href if href[0] == "?" else href)
        return None

    def marks(self):
        return json.loads(self.part("diagram").get("marks"))

    def badges(self):
        return {
            id_: [b["text"] for b in mark["badges"]] for id_, mark in self.marks().items() if "badges" in mark
        }

    def click(self, name, within="main"):
        return self.client.post(self.buttons(within)[name], headers={"HX-Request": "true"})

    def dialog(self, name, within="main"):
        return Dialog(self.client, self.client.get(self.buttons(within)[name]))


class Dialog:
    def __init__(self, client, response):
        assert response.status_code == 200, response.content
        self.client = client
        self._show(response)

    def _show(self, response):
        [self.form] = html.fromstring(response.content.decode()).xpath("descendant-or-self::form")
        self.text = words(self.form)
        self.values = {name: value.removeprefix("\n") for name, value in self.form.form_values()}

    def submit(self, **values):
        """True if the dialog closes."""
        response = self.client.post(self.form.get("hx-post"), self.values | values)
        assert response.status_code in (200, 204), response.content
        if response.status_code == 200:
            self._show(response)
        return response.status_code == 204


def page_of(client, instance, **query):
    return Page(client, f"/monitor/instances/{quote(instance.id)}/", **query)
