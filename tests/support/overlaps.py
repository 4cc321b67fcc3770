"""Lays diagrams out in a browser, draws them on the designer's canvas, and lists what overlaps there."""

import subprocess
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
NO_OVERLAP = "crossing"


def examples():
    """The example processes and the designer's templates for processes."""
    paths = [*ROOT.glob("workflow_engine/examples/*.yaml"), *ROOT.glob("designer/starters/*.yaml")]
    return sorted(path for path in paths if "\nnodes:" in path.read_text())


class Canvas:
    """One page for any number of diagrams. It runs the scripts of `checkout`, and needs no server."""

    def __init__(self, browser, checkout=ROOT):
        aliases = {"interlock": "workflow_engine/site/js", "designer": "designer/js"}
        command = [ROOT / "node_modules/.bin/esbuild", Path(__file__).with_suffix(".js"), "--bundle"]
        command += [f"--alias:{name}=./{folder}" for name, folder in aliases.items()]
        script = subprocess.check_output(command, cwd=checkout, encoding="utf-8")
        self.page = browser.new_page(viewport={"width": 1440, "height": 900})
        self.errors = []
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.set_content('<!doctype html><body style="margin: 0; height: 100vh">')
        self.page.add_style_tag(path=ROOT / "node_modules/diagram-js/assets/diagram-js.css")
        self.page.add_script_tag(content=script)

    def tidy(self, xml):
        return self.page.evaluate("xml => tidy(xml)", xml)

    def with_layout(self, xml, former=None):
        return self.page.evaluate("files => withLayout(...files)", [xml, former])

    def measure(self, xml):
        """Counts each (kind, id, id), and returns whether each element is collapsed and its colours."""
        result = self.page.evaluate("xml => measure(xml)", xml)
        return Counter(map(tuple, result["found"])), result["drawn"]

    def overlaps(self, xml):
        return Counter({found: n for found, n in self.measure(xml)[0].items() if found[0] != NO_OVERLAP})
