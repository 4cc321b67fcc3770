"""Undoes a response's Content-Encoding. httpx would unpack each chunk whole, however large that makes it."""

import zlib
from collections.abc import Sequence

SUPPORTED = ("gzip", "x-gzip", "deflate")
UNSUPPORTED = ("br", "zstd", "compress", "x-compress")
"""Any other word, such as `UTF-8` or `none`, is a server's slip, and the body is not packed."""

_WITH_HEADER, _BARE = 32 + zlib.MAX_WBITS, -zlib.MAX_WBITS
_GZIP_BEGINS = 0x1F
_SLICE = 4096


def unpack(data: bytes, codings: Sequence[str], limit: int) -> bytes:
    """Stops as soon as the result is longer than `limit`. Raises ValueError for what cannot be unpacked."""
    for coding in reversed([name.strip().lower() for name in codings]):
        if not data or len(data) > limit:
            break
        if coding in (*SUPPORTED, *UNSUPPORTED):
            unpacked = _inflate(data, _WITH_HEADER, limit) if coding in SUPPORTED else None
            if unpacked is None and coding == "deflate":  # many servers leave out its header
                unpacked = _inflate(data, _BARE, limit)
            if unpacked is None:
                raise ValueError(f"its encoding '{coding}' cannot be unpacked")
            data = unpacked
    return data


def _inflate(data: bytes, window: int, limit: int) -> bytes | None:
    unpacked, stream = bytearray(), zlib.decompressobj(window)
    # In slices, because the end of each gzip member copies all the input that is left.
    for start in range(0, len(data), _SLICE):
        rest = data[start : start + _SLICE]
        while rest:
            if stream.eof:
                if rest[0] != _GZIP_BEGINS:
                    return bytes(unpacked)  # padding follows, and no further member
                stream = zlib.decompressobj(window)
            try:
                unpacked += stream.decompress(rest, limit + 1 - len(unpacked))
            except zlib.error:
                return None
            if len(unpacked) > limit:
                return bytes(unpacked)
            rest = stream.unused_data
    return bytes(unpacked) if stream.eof else None
