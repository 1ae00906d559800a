"""From what the user names (a file, a folder, an archive, standard input) to plain files that a parser can open."""

import bz2
import codecs
import gzip
import lzma
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from folkgraph.data import limits
from folkgraph.data.columns import quote
from folkgraph.data.options import StrPath
from folkgraph.errors import InputError

_BLOCK = 1 << 20
_DECOMPRESSORS: dict[str, tuple[bytes | tuple[bytes, ...], Callable[[Path], Any]]] = {
    ".gz": (b"\x1f\x8b", gzip.open),
    ".bz2": (tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)), bz2.open),
    ".xz": (b"\xfd7zXZ\x00", lzma.open),
}
_DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True)
class Source:
    name: str  # as messages show it
    path: Path
    encoding: str | None = None  # what the user's file was in; `path` is UTF-8 once this is set

    @property
    def file_name(self) -> str:
        """Lower-cased, with no folder and no suffix of compression."""
        name = PurePosixPath(self.name.replace("\\", "/").lower())
        return name.stem if name.suffix in _DECOMPRESSORS else name.name

    def head(self, size: int = 1 << 16) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def lines(self) -> Iterator[str]:
        """Lines with their ends, which may be of any kind."""
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.ROW_BYTES + 1), ""), 1):
                if len(line) > limits.ROW_BYTES:
                    limit = f"{limits.ROW_BYTES >> 20} MiB"
                    raise InputError(f"{self.name}:{number}: the line is longer than {limit}. Shorten or remove it.")
                yield line


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn the failures that any file can have into messages."""
    try:
        yield
    except _DAMAGED as error:
        raise InputError(f"{name}: the archive is damaged or cut short ({error}). Fetch or pack it again.") from None
    except FileNotFoundError:
        raise InputError(f"{name}: no such file or folder. Check the path.") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror or error}). Check the file.") from None
    except UnicodeError as error:
        remedy = "Name its encoding with --encoding, or save it as UTF-8."
        raise InputError(f"{name}: is not text in one encoding ({error}). {remedy}") from None


class Workspace:
    """Holds unpacked and converted copies for the length of one read."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._copies = 0

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def open(self, path: StrPath) -> list[Source]:
        """The file itself, or the files of a folder or an archive. They may still be compressed."""
        if str(path) == "-":
            return self._piped("standard input", sys.stdin.buffer)
        name, path = str(path), Path(path).expanduser()
        with explained(name):
            if path.is_dir():
                return files_in(Source(name, path))
            if path.is_file():
                return self._parts(Source(name, path))
            with path.open("rb") as pipe:
                return self._piped(name, pipe)

    def _piped(self, name: str, pipe: IO[bytes]) -> list[Source]:
        with explained(name):
            source = self._copy(name, pipe, limits.UNPACKED_BYTES)
        if not source.head().strip():  # which is also what a program that failed leaves in a pipe
            raise InputError(f"{name}: gave no data. Check the program that writes it; a pipe can be read only once.")
        return self._parts(source)

    def open_one(self, path: StrPath) -> Source:
        if len(sources := self.open(path)) != 1:
            raise InputError(f"{path}: holds {len(sources)} files, but one is needed. Name the file itself.")
        return sources[0]

    def decompressed(self, source: Source) -> Source:
        head = source.head(16)
        for magic, decompress in _DECOMPRESSORS.values():
            if head.startswith(magic):
                with decompress(source.path) as stream:
                    return self._copy(source.name, stream, _allowance(source))
        return source

    def as_utf8(self, source: Source, encoding: str | None) -> Source:
        try:
            encoding = codecs.lookup(encoding or _encoding_of(source)).name
            "".encode(encoding)
        except LookupError:
            raise InputError(f"{quote(encoding)} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
        if encoding in ("utf-8", "utf-8-sig"):
            return replace(source, encoding="utf-8")
        copy = self._new_path()
        with (
            source.path.open(encoding=encoding, newline="") as old,
            copy.open("w", encoding="utf-8", newline="") as new,
        ):
            shutil.copyfileobj(old, new, _BLOCK)
        return Source(source.name, copy, encoding)

    def _parts(self, source: Source) -> list[Source]:
        if source.head(2) != b"PK" or source.head(4)[2:] not in (b"\x03\x04", b"\x05\x06"):
            return [source]
        with explained(source.name), zipfile.ZipFile(source.path) as archive:
            if _WORKBOOK_PARTS.intersection(archive.namelist()):
                return [source]
            parts = []
            for member in sorted(checked_members(source, archive), key=lambda member: member.filename):
                if not member.is_dir() and not any(map(_is_hidden, PurePosixPath(member.filename).parts)):
                    with archive.open(member) as stream:
                        parts.append(self._copy(f"{source.name}/{member.filename}", stream, member.file_size))
            return parts

    def _new_path(self) -> Path:
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="folkgraph-"))
        self._copies += 1
        return self._folder / str(self._copies)

    def _copy(self, name: str, stream: IO[bytes], allowance: int) -> Source:
        path = self._new_path()
        with path.open("wb") as copy:
            while block := stream.read(_BLOCK):
                if copy.tell() + len(block) > allowance:
                    raise _too_large(name, allowance)
                copy.write(block)
        return Source(name, path)


def files_in(folder: Source) -> list[Source]:
    paths = sorted(path for path in folder.path.iterdir() if path.is_file() and not _is_hidden(path.name))
    return [Source(str(Path(folder.name, path.name)), path) for path in paths]


def checked_members(source: Source, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = archive.infolist()
    if len(members) > limits.ARCHIVE_PARTS:
        raise InputError(f"{source.name}: has more than {limits.ARCHIVE_PARTS:,} parts. Pack only the tagging files.")
    if sum(member.file_size for member in members) > _allowance(source):
        raise _too_large(source.name, _allowance(source))
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{source.name}: is protected by a password. Unpack it first.")
    return members


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _allowance(packed: Source) -> int:
    return min(limits.UNPACKED_BYTES, max(limits.UNPACKED_FREELY, limits.UNPACKED_RATIO * packed.path.stat().st_size))


def _too_large(name: str, allowance: int) -> InputError:
    limit = f"{allowance >> 20:,} MiB, the limit for a file of its size"
    return InputError(f"{name}: unpacks to more than {limit}. If you trust it, unpack it and name the result.")


def _encoding_of(source: Source) -> str:
    # Files can be gigabytes, and ASCII tells nothing, so the sample is the first block that has something else.
    with source.path.open("rb") as file:
        sample = next((block for block in iter(lambda: file.read(_BLOCK), b"") if not block.isascii()), b"")
        while not sample[-2:].isascii() and (rest_of_character := file.read(2)):
            sample += rest_of_character
    from charset_normalizer import from_bytes

    # Tags look like noise to its scoring of prose, which `chunk_size=1` turns off: what decodes cleanly wins.
    best = from_bytes(
        sample, steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if best is None:
        raise UnicodeError("it is not UTF-8, UTF-16 or Windows-1252")
    return best.encoding
