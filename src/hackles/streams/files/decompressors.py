"""Reads Zstandard and xz files in large steps, in bounded memory."""

import io
import lzma
import sys
from collections.abc import Callable
from functools import partial

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["XZ_MEMORY", "read_xz", "read_zst", "zstd"]
XZ_MEMORY = 2**29  # `xz -9` needs an eighth of this
# Dumps are packed with a 2 GiB window.
_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_BLOCK = 2**17


class _Frames(io.BufferedIOBase):
    """`ZstdFile` takes the interpreter's lock for every 8 kB, which halves the speed of a filter.

    It also passes over a damaged start of a frame in silence, and `LZMAFile` has no memory limit.
    """

    def __init__(
        self,
        new_frame: Callable[[], zstd.ZstdDecompressor | lzma.LZMADecompressor],
        file: io.BufferedReader,
    ) -> None:
        self._file, self._done = file, 0
        self._new_frame, self._frame = new_frame, new_frame()

    def read1(self, size: int = -1, /) -> bytes:
        # A step that meets damage is lost whole, so steps start small.
        size = min(size, max(_BLOCK // 16, self._done // 16))
        while True:
            packed = b""
            if self._frame.eof:
                packed = self._frame.unused_data.lstrip(b"\0")  # xz may be padded
                if not (packed := packed or self._file.read1(2 * _BLOCK)):
                    return b""
                self._frame = self._new_frame()
            elif self._frame.needs_input and not (packed := self._file.read1(2 * _BLOCK)):
                raise EOFError("the file ends in the middle of a frame")
            if data := self._frame.decompress(packed, size):
                self._done += len(data)
                return data


read_zst = partial(_Frames, partial(zstd.ZstdDecompressor, options=_OPTIONS))
read_xz = partial(_Frames, partial(lzma.LZMADecompressor, memlimit=XZ_MEMORY))
