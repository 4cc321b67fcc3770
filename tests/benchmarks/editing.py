"""How the designer answers in a large model, beside a small one: `python -m tests.benchmarks.editing`."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.designer.analyst import Analyst
from tests.support.browser import NAMES, PATIENCE_MS, QUIET, Pages
from tests.support.server import Site

ROUNDS = 9

# From each input event until the frame after it is painted.
STOPWATCH = """() => {
  window.delays = [];
  const start = ({ timeStamp }) =>
    requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp)));
  for (const type of ["keydown", "mouseup", "mousemove"]) addEventListener(type, start, true);
}"""


def model(size):
    """Ten parallel branches of user tasks and service tasks."""
    nodes = ["{id: start, kind: start}", "{id: fork, kind: parallel_gateway}"]
    nodes += ["{id: join, kind: parallel_gateway}", "{id: end, kind: end}"]
    edges = ["start -> fork", "join -> end"]
    for branch in range(10):
        ids = [f"t{branch}_{step}" for step in range(size // 10)]
        kinds = ["user_task", "service_task, handler: records.write"]
        nodes += [f"{{id: {id_}, label: Step {id_}, kind: {kinds[n % 2]}}}" for n, id_ in enumerate(ids)]
        edges.append(" -> ".join(["fork", *ids, "join"]))
    return f"id: size-{size}\nnodes: [{', '.join(nodes)}]\nedges: [{', '.join(edges)}]\n"


def measure(analyst, size):
    page, began = analyst.page, time.perf_counter()
    analyst.upload("model.yaml", model(size))
    figures = {"import, lay out and open": (time.perf_counter() - began) * 1000}
    page.evaluate(STOPWATCH)

    def timed(name, action):
        delays = []
        for round_ in range(ROUNDS):
            page.evaluate("delays = []")
            action(round_)
            page.wait_for_timeout(150)
            delays += page.evaluate("delays")
        figures[name] = statistics.median(delays)

    timed("select", lambda round_: page.mouse.click(*analyst.middle(f"t{round_}_0")))
    analyst.press()
    timed("move a step by a key", lambda _: page.keyboard.press("ArrowDown"))
    x, y = analyst.middle("t0_0")
    page.mouse.move(x, y)
    page.mouse.down()
    timed("drag, each movement", lambda round_: page.mouse.move(x + 6 * round_, y - 3 * round_))
    page.mouse.up()
    analyst.panel.get_by_label("Name").first.focus()
    timed("type a letter of a name", lambda _: page.keyboard.press("x"))
    analyst.saved()
    analyst.click("Simulate")
    analyst.click("Step")
    expect(page.locator(".run-controls")).to_contain_text("Step 1")
    began = time.perf_counter()
    analyst.click("Step")
    expect(page.locator(".run-controls")).to_contain_text("Step 2")
    figures["a step of the simulation"] = (time.perf_counter() - began) * 1000
    analyst.click("Design")
    began = time.perf_counter()
    analyst.panel.get_by_role("button", name="Deadline").click()
    expect(analyst.problems).to_contain_text("error")
    figures["from a mistake to its message"] = (time.perf_counter() - began) * 1000
    return figures


def report(browser, site):
    expect.set_options(timeout=3 * PATIENCE_MS)
    analyst = Analyst(Pages(browser)(site, "analyst"))
    measure(analyst, 20)  # warms the server and the browser's cache
    small, large = measure(analyst, 20), measure(analyst, 300)
    print(f"{'':32}{'24 nodes':>10}{'304 nodes':>11}")
    for name in small:
        print(f"{name:32}{small[name]:7.0f} ms{large[name]:8.0f} ms{large[name] / small[name]:6.1f} x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = Site(Path(folder) / "home")
        site.seed()
        try:
            program = next(filter(None, map(shutil.which, NAMES)))
            report(playwright.chromium.launch(executable_path=program, args=QUIET), site.serve())
        finally:
            site.close()
