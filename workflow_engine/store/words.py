"""How the text of a task, and what someone types to find it, become words that compare."""

import re
import unicodedata

from workflow_engine.core.user_tasks.names import fold

MAX_WORD = 20
"""The characters of a word that are indexed."""

_ACCENTS = re.compile("[\u0300-\u036f]")
_WITHOUT_SPACES = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese, in which a word may begin at any character."""
_WORD = re.compile(rf"(?=([{_WITHOUT_SPACES}]{{1,3}}))|([^\W_{_WITHOUT_SPACES}]+)")
_NUMBER_AFTER_LETTERS = re.compile(r"\D+(\d+)")


def plain(text: str) -> str:
    """Returns the text without capitals, accents or extra white space."""
    if text.isascii():
        return " ".join(text.lower().split())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", fold(text)))
    return unicodedata.normalize("NFC", bare).replace("ı", "i")


def words_in(text: str) -> list[str]:
    """Splits a `plain` text."""
    return list(dict.fromkeys((run or word)[:MAX_WORD] for run, word in _WORD.findall(text)))


def indexed_words(text: str) -> set[str]:
    """Returns the words by whose beginning a `plain` text is found. `po1042` is also found by its number."""
    words = words_in(text)
    return {*words, *(found[1] for word in words if (found := _NUMBER_AFTER_LETTERS.fullmatch(word)))}
