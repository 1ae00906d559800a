"""Compressed files and archives, recognised by their first bytes."""

import bz2
import gzip
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa

from folkgraph.data import limits
from folkgraph.errors import InputError

DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def _firefox_backup(path: Path) -> IO[bytes]:
    packed = path.read_bytes()
    size = int.from_bytes(packed[8:12], "little")
    if size > 255 * len(packed):  # the most that LZ4 achieves
        raise EOFError("its stated size is impossible")
    return BytesIO(pa.decompress(packed[12:], size, "lz4_raw", asbytes=True))


DECOMPRESSORS: dict[str, tuple[bytes | tuple[bytes, ...], Callable[[Path], Any]]] = {
    ".gz": (b"\x1f\x8b", gzip.open),
    ".bz2": (tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)), bz2.open),
    ".xz": (b"\xfd7zXZ\x00", lzma.open),
    ".zst": (b"\x28\xb5\x2f\xfd", partial(pa.input_stream, compression="zstd")),
    ".jsonlz4": (b"mozLz40\0", _firefox_backup),
}
PACKED_ENDINGS = (*DECOMPRESSORS, ".zip", ".7z", ".tar", ".tgz", ".parquet", ".xlsx", ".xls", ".ods")


def decompressor(head: bytes) -> Callable[[Path], Any] | None:
    return next((decompress for magic, decompress in DECOMPRESSORS.values() if head.startswith(magic)), None)


class Archive(NamedTuple):
    sizes: dict[str, int]  # of each file, by its path inside
    streams: Callable[[list[str]], Iterator[IO[bytes]]]  # the contents of some of them


@contextmanager
def opened_archive(name: str, path: Path, head: bytes) -> Iterator[Archive | None]:
    """None for a file that is no archive. A workbook is none."""
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with zipfile.ZipFile(path) as zipped:
            if _WORKBOOK_PARTS.intersection(zipped.namelist()):
                yield None
                return
            sizes = {member.filename: member.file_size for member in zip_members(name, zipped) if not member.is_dir()}
            yield Archive(sizes, lambda names: map(zipped.open, names))
    elif head[257:262] == b"ustar" and b"\0" in head:
        with tarfile.open(path, "r:") as tar:
            members: dict[str, tarfile.TarInfo] = {}
            for count, member in enumerate(tar, 1):
                _refuse_many(name, count)
                members |= {member.name.removeprefix("./"): member} if member.isfile() else {}
            sizes = {inside: member.size for inside, member in members.items()}
            yield Archive(sizes, lambda names: (tar.extractfile(members[inside]) or BytesIO() for inside in names))
    elif head.startswith(b"7z\xbc\xaf\x27\x1c"):
        with _opened_7z(name, path) as archive:
            yield archive
    else:
        yield None


def zip_members(name: str, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = archive.infolist()
    _refuse_many(name, len(members))
    if any(member.flag_bits & 1 for member in members):
        raise _locked(name)
    return members


@contextmanager
def _opened_7z(name: str, path: Path) -> Iterator[Archive]:
    import py7zr

    def streams(names: list[str]) -> Iterator[IO[bytes]]:
        with tempfile.TemporaryDirectory(prefix="folkgraph-") as folder:
            packed.extract(folder, names)  # in one pass, since the files are compressed together
            for inside in names:
                with Path(folder, inside).open("rb") as stream:
                    yield stream

    try:
        with py7zr.SevenZipFile(path) as packed:
            if packed.needs_password():
                raise _locked(name)
            _refuse_many(name, len(members := packed.list()))
            yield Archive({member.filename: member.uncompressed for member in members if member.is_file}, streams)
    except py7zr.PasswordRequired:
        raise _locked(name) from None
    except (py7zr.exceptions.ArchiveError, py7zr.exceptions.AbsolutePathError) as error:
        raise EOFError(str(error)) from None


def _refuse_many(name: str, count: int) -> None:
    if count > limits.ARCHIVE_PARTS:
        raise InputError(f"{name}: has more than {limits.ARCHIVE_PARTS:,} parts. Pack only the tagging files.")


def _locked(name: str) -> InputError:
    return InputError(f"{name}: is protected by a password. Unpack it first.")
