"""axe-core's rules, on a page in a real browser."""

from functools import cache
from pathlib import Path

AXE = Path(__file__).resolve().parents[2] / "node_modules/axe-core/axe.min.js"

_RUN = """async (options) => {
  const { violations } = await axe.run(document, { resultTypes: ["violations"], ...options });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
}"""


@cache
def _source():
    return AXE.read_text(encoding="utf-8")


def findings(page):
    """The serious and critical ones: of every rule in the light theme, and of those on colour in the dark."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_source())  # a script element would break the content security policy
    found = []
    for scheme, options in [("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})]:
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        found += [f"{page.url} ({scheme}) {finding}" for finding in page.evaluate(_RUN, options)]
    page.emulate_media(color_scheme="light")
    return found


def assert_accessible(page):
    found = findings(page)
    assert not found, "\n".join(found)
