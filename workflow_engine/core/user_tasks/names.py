"""How the names of people and groups compare."""

import unicodedata


def fold(name: str) -> str:
    """Return a form that is equal for names that differ only in case, Unicode form or white space."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(folded.split())
