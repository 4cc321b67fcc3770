"""Conformance material that is kept outside the project, in the folder that INTERLOCK_CORPUS names."""

import os
from pathlib import Path


def corpus_root():
    folder = os.environ.get("INTERLOCK_CORPUS")
    return Path(folder).resolve(strict=True) if folder else None


def corpus_files(pattern):
    """The paths that match a glob. Without a corpus there are none, so a parametrised test skips."""
    root = corpus_root()
    if root is None:
        return []
    files = sorted(root.glob(pattern))
    assert files, f"Nothing in {root} matches {pattern}"
    return files
