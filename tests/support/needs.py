import os

import pytest


def lacking(what):
    """Skips the test, except under CI, where nothing may be left untested."""
    if os.environ.get("CI"):
        pytest.fail(f"This test needs {what}")
    pytest.skip(f"needs {what}")
