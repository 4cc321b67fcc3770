"""Each limit refuses before it has cost much: its tests pass in a process with little memory and time."""

import os
import subprocess
import sys

import pytest

from tests.support.server import ROOT

resource = pytest.importorskip("resource")

MEMORY = 2**30
PROCESSOR_SECONDS = 60
TESTS = [
    "tests/limits/instances.py",
    "tests/definition/test_bad_input.py::test_input_past_a_limit_is_refused_by_name",
    "tests/definition/test_bad_input.py::test_entities_are_refused",
    "tests/feel/test_limits.py::test_a_huge_string_is_refused_before_it_is_built",
    "tests/designer/test_simulation.py::test_runs_and_scenarios_are_limited_in_size_and_number",
    "tests/api/test_requests.py::test_a_large_body_is_refused",
    "tests/api/test_live.py::test_a_bad_message_closes_the_socket",
    "tests/access/test_sign_in.py::test_ten_wrong_passwords_lock_the_name_for_five_minutes",
]


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))


def test_every_limit_refuses_under_a_cap():
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", *TESTS]
    assert subprocess.run(command, env=environment, cwd=ROOT, preexec_fn=cap).returncode == 0
