"""How the designer answers in a large model, alone and in a team: `python -m tests.benchmarks.editing`.

Under `python -m tests.support.postgres`, the team is spread over two web processes on PostgreSQL.
"""

import os
import shutil
import statistics
import tempfile
import time
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.designer.analyst import Analyst
from tests.support.browser import NAMES, PATIENCE_MS, QUIET, Pages
from tests.support.server import Site

ROUNDS = 9
TEAM = [f"analyst{number}" for number in range(1, 6)]

# From each input event until the frame after it is painted.
STOPWATCH = """() => {
  window.delays = [];
  const start = ({ timeStamp }) =>
    requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp)));
  for (const type of ["keydown", "mouseup", "mousemove"]) addEventListener(type, start, true);
}"""

# When Enter was last pressed in this page, and when each marked name was first painted in it.
SIGHTINGS = """() => {
  const now = () => performance.timeOrigin + performance.now();
  window.sightings = {};
  const enter = ({ key, timeStamp }) => {
    if (key === "Enter") sightings.entered = performance.timeOrigin + timeStamp;
  };
  addEventListener("keydown", enter, true);
  const look = (records) => {
    const texts = records.flatMap(({ addedNodes }) => [...addedNodes].map((node) => node.textContent));
    for (const name of texts.join(" ").match(/Edit\\d+\\./g) ?? [])
      requestAnimationFrame(() => setTimeout(() => (sightings[name] ??= now())));
  };
  const canvas = document.querySelector(".editor-canvas .djs-container > svg");
  new MutationObserver(look).observe(canvas, { childList: true, subtree: true });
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
    analyst.find("t0_0")
    began = time.perf_counter()
    analyst.panel.get_by_role("button", name="Deadline").click()
    expect(analyst.problems).to_contain_text("error")
    figures["from a mistake to its message"] = (time.perf_counter() - began) * 1000
    return figures


def together(browser, sites, url):
    """One person types without a pause, while four others take turns to rename a step."""
    team = [Analyst(Pages(browser)(sites[n % len(sites)], name, url)).ready() for n, name in enumerate(TEAM)]
    typist, *others = team
    for number, person in enumerate(team):
        person.find(f"t{number}_2")
        person.page.evaluate(SIGHTINGS)
    typist.page.evaluate(STOPWATCH)
    names = (f"Edit{number}." for number in count())

    def play(authors, seconds):
        """Returns the delays of the letters, and of each edit in each other page."""
        typist.panel.get_by_label("Name").first.fill("")
        typist.page.wait_for_timeout(3000)
        typist.page.evaluate("delays = []")
        edits = []
        for author in authors:
            if author:
                author.press("e", "ControlOrMeta+a")
                author.page.keyboard.insert_text(name := next(names))
                author.page.keyboard.press("Enter")
                edits.append((author, name, author.page.evaluate("sightings.entered")))
            until = time.perf_counter() + seconds
            while time.perf_counter() < until:
                typist.page.keyboard.press("x")
                typist.page.wait_for_timeout(150)
        seen = []
        for number, (author, _, made) in enumerate(edits):
            # A page that lags may go straight to the author's next name.
            shows = " ?? ".join(f"sightings['{name}']" for who, name, _ in edits[number:] if who is author)
            pages = [person.page for person in team if person is not author]
            seen += [page.wait_for_function(f"() => {shows}").json_value() - made for page in pages]
        return typist.page.evaluate("delays"), seen

    play(others, 2)  # warms each page's scripts
    figures = {"type a letter, others idle": play([None], 8)[0]}
    for seconds in (3, 1):
        typed, seen = play(others * 3, seconds)
        figures |= {f"type a letter, an edit in {seconds} s": typed, f"see an edit, one in {seconds} s": seen}
    return figures


def report(browser, sites):
    expect.set_options(timeout=3 * PATIENCE_MS)
    analyst = Analyst(Pages(browser)(sites[0], "analyst"))
    measure(analyst, 20)  # warms the server and the browser's cache
    small, large = measure(analyst, 20), measure(analyst, 300)
    print(f"{'':32}{'24 nodes':>10}{'304 nodes':>11}")
    for name in small:
        print(f"{name:32}{small[name]:7.0f} ms{large[name]:8.0f} ms{large[name] / small[name]:6.1f} x")

    path = urlsplit(analyst.upload("model.yaml", model(300)).page.url).path
    analyst.page.close()
    print(f"\n{'five people, 304 nodes':32}{'median':>10}{'90%':>11}{'worst':>11}")
    for name, times in together(browser, sites, path).items():
        deciles = statistics.quantiles(times, n=10)
        print(f"{name:32}{deciles[4]:7.0f} ms{deciles[8]:8.0f} ms{max(times):8.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        shared = {"DATABASE_URL": os.environ["DATABASE_URL"]} if "DATABASE_URL" in os.environ else {}
        sites = [Site(Path(folder) / "home", **shared) for _ in range(2 if shared else 1)]
        sites[0].seed(*TEAM)
        try:
            for site in sites:
                site.accounts = sites[0].accounts
                site.serve()
            program = next(filter(None, map(shutil.which, NAMES)))
            report(playwright.chromium.launch(executable_path=program, args=QUIET), sites)
        finally:
            for site in sites:
                site.close()
