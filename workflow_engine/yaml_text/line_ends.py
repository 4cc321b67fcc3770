"""What an editor adds to a text unseen: its line ends, its byte order mark, and a last line end or none."""

import re
from typing import NamedTuple, Self

_BOM = "\ufeff"
_BLOCK = re.compile(r"[:-] +[|>][-+0-9]*\s*(#.*)?$", re.MULTILINE)


class LineEnds(NamedTuple):
    mark: str
    usual: str
    after_last: bool

    @classmethod
    def of(cls, text: str) -> Self:
        pairs = text.count("\r\n")
        counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
        usual = max(counts, key=counts.__getitem__)
        return cls(_BOM if text.startswith(_BOM) else "", usual, text[-1:] in "\r\n")

    @classmethod
    def merged(cls, base: str, ours: str, theirs: str) -> Self:
        sides = zip(cls.of(base or ours), cls.of(ours), cls.of(theirs), strict=True)
        return cls._make(right if left == was else left for was, left, right in sides)

    def restore(self, text: str) -> str:
        # The last line end may be part of a block of text.
        text = text if self.after_last or _BLOCK.search(text) else text.removesuffix("\n")
        return self.mark + text.replace("\n", self.usual)


def normalised(text: str) -> str:
    """Returns the text without a byte order mark, and with LF after every line."""
    text = text.removeprefix(_BOM).replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") or not text else f"{text}\n"
