"""Reads Zstandard files in large steps."""

import io
import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["ZstReader", "zstd"]
# Dumps are packed with a 2 GiB window.
_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_BLOCK = 2**17


class ZstReader(io.BufferedIOBase):
    """`ZstdFile` takes the interpreter's lock for every 8 kB, which halves the speed of a filter.

    It also passes over a damaged start of a frame in silence.
    """

    def __init__(self, file: io.BufferedReader) -> None:
        self._file, self._done = file, 0
        self._frame = zstd.ZstdDecompressor(options=_OPTIONS)

    def read1(self, size: int = -1, /) -> bytes:
        # A step that meets damage is lost whole, so steps start small.
        size = min(size, max(_BLOCK, self._done // 16))
        while True:
            packed = b""
            if self._frame.eof:
                if not (packed := self._frame.unused_data or self._file.read1(2 * _BLOCK)):
                    return b""
                self._frame = zstd.ZstdDecompressor(options=_OPTIONS)
            elif self._frame.needs_input and not (packed := self._file.read1(2 * _BLOCK)):
                raise EOFError("the file ends in the middle of a frame")
            if data := self._frame.decompress(packed, size):
                self._done += len(data)
                return data
