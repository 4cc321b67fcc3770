"""The real `interlock` command, in processes of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).resolve().parents[2]
INTERLOCK = Path(sys.executable).with_name("interlock")


def wait_until(condition, seconds=60):
    """For what another process brings about. Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s"
        time.sleep(0.05)
    return value


class Site:
    """A home folder, on SQLite unless given DATABASE_URL, and the commands that run on it."""

    health = "/healthz"

    def __init__(self, home, program=INTERLOCK, cwd=ROOT, **environment):
        self.home, self.program, self.cwd = Path(home), program, cwd
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("INTERLOCK_", "DJANGO_", "DATABASE_URL", "PYTHONDONTWRITEBYTECODE"))
        }
        self.environment = {**inherited, "INTERLOCK_HOME": str(home), "INTERLOCK_DEMO_HISTORY": "0"}
        self.environment |= environment
        self.accounts = {}
        self.port = 0
        self._serving = ()
        self._processes = []
        self._clients = []

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        """All that the spawned commands have printed."""
        return self.home.with_name(f"{self.home.name}.log")

    def seed(self, *analysts):
        """Makes a user for each role, named after it, and further analysts."""
        environment = {**self.environment, "DJANGO_SETTINGS_MODULE": "workflow_engine.site.settings"}
        script = [sys.executable, "-m", "tests.support.seed", *analysts]
        self.accounts = json.loads(subprocess.check_output(script, env=environment, cwd=ROOT))

    def run(self, *arguments):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.cwd, capture_output=True, encoding="utf-8", timeout=120
        )

    def spawn(self, *arguments):
        with self.log.open("ab") as log:
            command = [self.program, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.environment, cwd=self.cwd, stdout=log, stderr=log)
        self._processes.append(process)
        return process

    def serve(self, *arguments):
        """Starts `interlock serve` on a free port, which it keeps across restarts."""
        self._serving = arguments
        self.log.touch()
        seen = len(self.log.read_text())
        self.process = self.spawn("serve", "--port", self.port, *arguments)

        def announcement():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"Address +http://\S+:(\d+)/", self.log.read_text()[seen:])

        self.port = int(wait_until(announcement)[1])
        httpx.get(self.url + self.health, timeout=60, trust_env=False).raise_for_status()
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.process.terminate()
        return self.process.wait(60)

    def restart(self):
        self.kill()
        return self.serve(*self._serving)

    def api(self, role="admin"):
        """An httpx client under /api/v1/, with the role's token."""
        headers = {"Authorization": f"Token {self.accounts[role]['token']}"}
        client = httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=30, trust_env=False)
        self._clients.append(client)
        return client

    def close(self):
        for client in self._clients:
            client.close()
        for process in self._processes:
            process.kill()
            process.wait()
        if self.log.exists():
            print(self.log.read_text())


@pytest.fixture(scope="session")
def _seeded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("seeded") / "home")
    site.seed()
    return site


def _copy_of(seeded, folder):
    site = Site(shutil.copytree(seeded.home, folder / "home"))
    site.accounts = seeded.accounts
    return site


@pytest.fixture
def empty_site(tmp_path):
    """A site on which nothing has run yet."""
    site = Site(tmp_path / "home")
    yield site
    site.close()


@pytest.fixture
def site(_seeded, tmp_path):
    """A migrated site with a user for each role, for this test alone. Nothing runs until `.serve()`."""
    site = _copy_of(_seeded, tmp_path)
    yield site
    site.close()


@pytest.fixture(scope="module")
def server(_seeded, tmp_path_factory, request):
    """A running site that the tests of one module share. The module's `SERVE` holds options for it."""
    site = _copy_of(_seeded, tmp_path_factory.mktemp("server"))
    try:
        yield site.serve(*getattr(request.module, "SERVE", ()))
    finally:
        site.close()
