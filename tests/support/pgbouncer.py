"""A throwaway PgBouncer. `python -m tests.support.pgbouncer COMMAND...` runs a command through one."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.support import postgres
from tests.support.server import wait_until

NEEDED = "PgBouncer, on PATH or in /usr/sbin"

FORGETFUL = {"server_reset_query_always": 1, "server_round_robin": 1}
"""Whatever relies on a session then fails every time, and not only under load."""


def find_program():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


@contextmanager
def pooler(program, url, **settings):
    """Yields the URL at which the same database is reached through it, in transaction mode by default."""
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    server = urlsplit(url)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "listen_addr": "127.0.0.1",
        "listen_port": port,
        "unix_socket_dir": "",
        "auth_type": "any",
        "pool_mode": "transaction",
        "max_client_conn": 500,
        **settings,
    }
    lines = ["[databases]", f"* = host={server.hostname} port={server.port} user={server.username}"]
    lines += ["[pgbouncer]", *(f"{name} = {value}" for name, value in settings.items())]
    with tempfile.TemporaryDirectory(prefix="interlock-pgbouncer-") as folder:
        if user:
            shutil.chown(folder, user)
        Path(folder, "pgbouncer.ini").write_text("\n".join(lines))
        process = subprocess.Popen([program, "--quiet", "pgbouncer.ini"], user=user, cwd=folder)

        def listens():
            assert process.poll() is None, "PgBouncer did not start"
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_until(listens)
            yield url.replace(f":{server.port}/", f":{port}/")
        finally:
            process.kill()
            process.wait()


def main(command):
    program, programs = find_program(), postgres.find_programs()
    if not (program and programs):
        print(f"Not run through PgBouncer: that needs {NEEDED}, and {postgres.NEEDED}.", file=sys.stderr)
        return 1 if os.environ.get("CI") else 0
    with postgres.cluster(programs) as direct, pooler(program, direct, **FORGETFUL) as url:
        return subprocess.run(command, env={**os.environ, "DATABASE_URL": url}).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
