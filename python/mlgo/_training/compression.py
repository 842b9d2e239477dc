"""Reads files that may be compressed."""

import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path

from mlgo import _core
from mlgo._errors import Error

_CHUNK_BYTES = 1 << 16


def read_bytes(path: Path, limit: int = _core.LARGEST_FILE_BYTES) -> bytes:
    """The file's contents, unpacked if they are xz or gzip."""
    data = _core.read_bytes(path)
    if data.startswith(b"\xfd7zXZ\0"):
        chunks = _xz_chunks(data)
    elif data.startswith(b"\x1f\x8b"):
        chunks = _gzip_chunks(data)
    else:
        return data

    unpacked = io.BytesIO()
    try:
        for chunk in chunks:
            if unpacked.tell() + len(chunk) > limit:
                raise Error(f"{path}: it unpacks to more than the limit of {limit >> 20} MiB")
            unpacked.write(chunk)
    except (lzma.LZMAError, zlib.error, EOFError, OSError) as error:
        raise Error(f"{path}: the compressed data is damaged: {error}") from error
    return unpacked.getvalue()


def _gzip_chunks(data: bytes) -> Iterator[bytes]:
    with gzip.open(io.BytesIO(data)) as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _xz_chunks(data: bytes) -> Iterator[bytes]:
    """`lzma.open` and `lzma.decompress` end in silence where a later stream is damaged."""
    at = 0
    while at < len(data):
        stream = lzma.LZMADecompressor(lzma.FORMAT_XZ)
        while not stream.eof:
            block = data[at : at + _CHUNK_BYTES] if stream.needs_input else b""
            if stream.needs_input and not block:
                raise EOFError("the file ends too soon")
            at += len(block)
            yield stream.decompress(block, _CHUNK_BYTES)
        at -= len(stream.unused_data)
        while data[at : at + 4] == bytes(4):  # The format allows such padding after a stream.
            at += 4
