"""A throwaway PostgreSQL. `python -m tests.support.postgres COMMAND...` runs a command on it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.needs import lacking

NEEDED = "PostgreSQL's initdb, on PATH or under /usr/lib/postgresql"


def find_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    return Path(initdb).resolve().parent if initdb else None


class Cluster(str):
    """The URL of its database. `crash()` stops it without warning and starts it again.

    `with stopped():` keeps it down for a while.
    """


@contextmanager
def cluster(programs, fsync="off"):
    """Yields the URL of an empty database. Tests need no flushed commits: they never kill the machine."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="interlock-pg-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        run("initdb", "--username=interlock", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync={fsync} -c max_connections=200"
        starting = ("--wait", "--log", f"{folder}/log", "--options", options)
        run("pg_ctl", "start", *starting)
        url = Cluster(f"postgres://interlock@127.0.0.1:{port}/postgres")
        url.crash = lambda: run("pg_ctl", "restart", "--mode=immediate", *starting)

        @contextmanager
        def stopped():
            run("pg_ctl", "stop", "--mode=fast")
            try:
                yield
            finally:
                run("pg_ctl", "start", *starting)

        url.stopped = stopped
        try:
            yield url
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture
def postgres_url():
    """A cluster for this test alone."""
    with cluster(find_programs() or lacking(NEEDED)) as url:
        yield url


def main(command):
    programs = find_programs()
    if programs is None:
        print(f"Not run on PostgreSQL: that needs {NEEDED}.", file=sys.stderr)
        return 1 if os.environ.get("CI") else 0
    with cluster(programs) as url:
        return subprocess.run(command, env={**os.environ, "DATABASE_URL": url}).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
