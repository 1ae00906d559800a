"""From what the user names (a file, a folder, an archive, standard input) to plain files that a parser can open."""

import codecs
import os
import re
import shutil
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from io import BufferedReader, BytesIO, TextIOWrapper
from itertools import filterfalse, islice
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from folkgraph.data import limits
from folkgraph.data.columns import quote
from folkgraph.data.files.archives import DAMAGED, DECOMPRESSORS, PACKED_ENDINGS, Archive, decompressor, opened_archive
from folkgraph.data.files.options import StrPath
from folkgraph.errors import InputError

Needed = Callable[[list[str]], list[str]]  # chooses, by their paths, the files that are worth unpacking

_BLOCK = 1 << 20
_SMALL = 4 << 10
_NO_FILE = Path(os.devnull)
_NESTED_ARCHIVES = 3
_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def file_name(path: str) -> str:
    """Lower-cased, with no folder and no suffix of compression."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    return name.rpartition(".")[0] if name.endswith(tuple(DECOMPRESSORS)) else name


@dataclass(frozen=True)
class Source:
    name: str  # as messages show it
    path: Path
    encoding: str | None = None  # what the user's file was in; `path` is UTF-8 once this is set
    inside: str = ""  # its path within the folder or archive that the user named
    warning: str | None = None
    content: bytes | None = None  # instead of `path`, for a small text from an archive, which may have thousands

    @property
    def file_name(self) -> str:
        return file_name(self.name)

    @property
    def partition(self) -> dict[str, str]:
        """The columns that Spark, DuckDB and Arrow leave out of a file and put in its folders, as `user=ann/`."""
        pairs = (folder.partition("=") for folder in self.inside.split("/")[:-1] if "=" in folder)
        return {key: "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for key, _, value in pairs}

    def open(self) -> BufferedReader:
        return self.path.open("rb") if self.content is None else BufferedReader(BytesIO(self.content))

    def head(self, size: int = 1 << 16) -> bytes:
        with self.open() as file:
            return file.read(size)

    def text(self) -> str:
        """With line ends as they are."""
        with self.decoding("utf-8-sig") as file:
            return file.read()

    def lines(self, block: bytes | None = None, first: int = 1) -> Iterator[str]:
        """Lines with their ends, which may be of any kind: all, or those of a block that starts at line `first`."""
        with self.decoding("utf-8-sig" if block is None else "utf-8", block) as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.ROW_BYTES + 1), ""), first):
                if len(line) > limits.ROW_BYTES:
                    limit = f"{limits.ROW_BYTES >> 20} MiB"
                    raise InputError(f"{self.name}:{number}: the line is longer than {limit}. Shorten or remove it.")
                yield line

    def blocks(self) -> Iterator[bytes]:
        """Of whole lines, unless one is far too long. The first blocks are small."""
        with self.open() as file:
            size, rest = _SMALL, file.read(3).removeprefix(codecs.BOM_UTF8)
            while more := file.read(size):
                rest += more
                end = max(rest.rfind(b"\n"), rest.rfind(b"\r", 0, -1)) + 1
                if end or len(rest) > 5 * limits.ROW_BYTES:
                    yield rest[: end or None]
                    rest = rest[end or len(rest) :]
                size = min(4 * size, 2 * _BLOCK)
            if rest:
                yield rest

    @contextmanager
    def decoding(self, encoding: str, block: bytes | None = None) -> Iterator[IO[str]]:
        try:
            with TextIOWrapper(self.open() if block is None else BytesIO(block), encoding, newline="") as file:
                yield file
        except UnicodeDecodeError as error:
            problem = f"the byte 0x{error.object[error.start]:02X} is not valid {encoding.removesuffix('-sig').upper()}"
            remedy = "Correct that line, or name the file's encoding with --encoding."
            raise InputError(f"{self.name}:{self.first_line_not_in(encoding)}: {problem}. {remedy}") from None

    def first_line_not_in(self, encoding: str) -> int:
        with TextIOWrapper(self.open(), encoding, errors="replace") as file:
            return next((number for number, line in enumerate(file, 1) if "\ufffd" in line), 1)


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn the failures that any file can have into messages."""
    try:
        yield
    except (*DAMAGED, NotImplementedError, struct.error) as error:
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
        self._packed = self._unpacked = 0  # bytes. One account for all, or nested archives would multiply the limit
        self._lines = 0  # unpacked ones

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def open(self, path: StrPath, needed: Needed = list) -> list[Source]:
        """The file itself, or all files in a folder or an archive, unpacked. Those not needed have no content."""
        name, path = str(path), Path(path).expanduser()
        with explained("standard input" if name == "-" else name):
            if name == "-":
                return self._unpack(self._piped("standard input", sys.stdin.buffer), needed)
            if path.is_file():
                return self._unpack(Source(name, path), needed)
            if not path.is_dir():
                with path.open("rb") as pipe:
                    return self._unpack(self._piped(name, pipe), needed)
            names = sorted(_files_below(path))
            wanted = set(needed(names))
            sources = [Source(str(Path(name, inside)), path / inside, inside=inside) for inside in names]
        return [part for one in sources for part in (self._unpack(one, needed) if one.inside in wanted else [one])]

    def open_one(self, path: StrPath) -> Source:
        if len(sources := self.open(path)) != 1:
            raise InputError(f"{path}: holds {len(sources)} files, but one is needed. Name the file itself.")
        return sources[0]

    def as_utf8(self, source: Source, encoding: str | None) -> Source:
        guess, is_named = encoding or _encoding_of(source), bool(encoding)
        try:
            encoding = codecs.lookup(guess).name
            "".encode(encoding)
        except LookupError:
            raise InputError(f"{quote(guess)} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
        if encoding in ("utf-8", "utf-8-sig"):
            return replace(source, encoding="utf-8")
        copy = self._new_path()
        with source.decoding(encoding) as old, copy.open("w", encoding="utf-8", newline="") as new:
            shutil.copyfileobj(old, new, _BLOCK)
        warning = None
        if encoding == "cp1252" and not is_named:
            cause = f"line {source.first_line_not_in('utf-8')} is not UTF-8"
            warning = f"read as Windows-1252, since {cause}; if the other lines are, correct that one"
        return Source(source.name, copy, encoding, source.inside, warning)

    def _piped(self, name: str, pipe: IO[bytes]) -> Source:
        source = Source(name, self._copy(name, pipe, counted=False))
        if not source.head().strip():  # which is also what a program that failed leaves in a pipe
            raise InputError(f"{name}: gave no data. Check the program that writes it; a pipe can be read only once.")
        return source

    def _unpack(self, source: Source, needed: Needed, depth: int = 0) -> list[Source]:
        with explained(source.name):
            size, before = source.path.stat().st_size, self._unpacked
            self._packed += 0 if depth else size
            if not size and source.name.lower().endswith(PACKED_ENDINGS):
                raise EOFError("it has no bytes")
            if decompress := decompressor(source.head(16)):
                with decompress(source.path) as stream:
                    source = replace(source, path=self._copy(source.name, stream))
            with opened_archive(source.name, source.path, source.head(512)) as archive:
                if archive is None:
                    return [source]
                if depth == _NESTED_ARCHIVES:
                    raise InputError(f"{source.name}: archives are nested more than {depth} deep. Unpack them first.")
                self._unpacked = before  # the files of a .tgz count once
                members = self._extract(source, archive, needed)
        nested = (self._unpack(one, needed, depth + 1) if one.content is None else [one] for one in members)
        return [one for group in nested for one in group]

    def _extract(self, source: Source, archive: Archive, needed: Needed) -> list[Source]:
        members = {
            name: Source(f"{source.name}/{name}", _NO_FILE, inside=f"{source.inside}/{name}".lstrip("/"), content=b"")
            for name in archive.sizes
            if not any(map(_is_hidden, name.split("/")))
        }
        wanted = needed(list(members))
        self._refuse_more(source.name, sum(archive.sizes[name] for name in wanted))
        for stream, name in zip(archive.streams(wanted), wanted, strict=True):
            with closing(stream):
                content = stream.read(_SMALL) if archive.sizes[name] <= _SMALL else b""
                if content and b"\0" not in content and not decompressor(content):
                    members[name] = replace(members[name], content=content)
                    self._unpacked += len(content)
                else:
                    path = self._copy(source.name, BytesIO(content) if content else stream)
                    members[name] = replace(members[name], path=path, content=None)
        return [members[name] for name in sorted(members)]

    def _new_path(self) -> Path:
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="folkgraph-"))
        self._copies += 1
        return self._folder / str(self._copies)

    def _copy(self, name: str, stream: IO[bytes], *, counted: bool = True) -> Path:
        path = self._new_path()
        with path.open("wb") as copy:
            while block := stream.read(_BLOCK):
                if counted:
                    self._refuse_more(name, len(block))
                    self._unpacked += len(block)
                    self._count_lines(name, block)
                elif copy.tell() > limits.UNPACKED_BYTES:
                    raise InputError(f"{name}: is longer than {limits.UNPACKED_BYTES >> 30} GiB. Save it as a file.")
                copy.write(block)
        return path

    def _count_lines(self, name: str, block: bytes) -> None:
        """A line costs a reader far more than its one byte."""
        allowed = max(limits.UNPACKED_LINES_FREELY, limits.UNPACKED_LINES_RATIO * self._packed)
        self._lines += max(block.count(b"\n"), block.count(b"\r"))
        if self._lines > allowed:
            lines = f"{allowed:,} lines, far more than its size can tell apart"
            raise InputError(f"{name}: unpacks to more than {lines}. Remove the blank and repeated ones.")

    def _refuse_more(self, name: str, size: int) -> None:
        refuse_swollen(name, self._packed, self._unpacked + size)


def refuse_swollen(name: str, packed: int, unpacked: int) -> None:
    allowed = min(limits.UNPACKED_BYTES, max(limits.UNPACKED_FREELY, limits.UNPACKED_RATIO * packed))
    if unpacked > allowed:
        limit = f"{allowed >> 20:,} MiB, the limit for a file of its size"
        raise InputError(f"{name}: unpacks to more than {limit}. If you trust it, unpack it and name the result.")


def _files_below(folder: Path) -> Iterator[str]:
    def fail(error: OSError) -> None:
        raise error

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        if (real := Path(parent).resolve()) in seen:  # links can lead in a circle
            folders.clear()
            continue
        seen.add(real)
        folders[:] = [name for name in folders if not _is_hidden(name)]
        paths = (Path(parent, name) for name in files if not _is_hidden(name))
        yield from (path.relative_to(folder).as_posix() for path in paths if path.is_file())


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "_temporary")


def _encoding_of(source: Source) -> str:
    """ASCII tells nothing and any one byte may be a stray, so the sample is a typical character beyond ASCII."""
    with source.open() as file:
        blocks = filterfalse(bytes.isascii, iter(lambda: file.read(_BLOCK) + file.readline(_BLOCK), b""))
        found = (one for block in blocks for one in re.finditer(r"[^\0-\x7f]", block.decode(errors="surrogateescape")))
        characters = sorted((one[0].encode(errors="surrogateescape") for one in islice(found, 20)), key=len)
    if not characters:
        return "utf-8"
    from charset_normalizer import from_bytes

    sample = next(filter(source.head(3).startswith, _ORDER_MARKS), characters[len(characters) * 3 // 4])
    # Tags look like noise to its scoring of prose, which `chunk_size=1` turns off: what decodes cleanly wins.
    known = ["utf_8", "utf_16", "cp1252"]
    best = from_bytes(sample.ljust(6), steps=1, chunk_size=1, cp_isolation=known, preemptive_behaviour=False).best()
    return best.encoding if best else "utf-8"


def read_names(path: StrPath) -> list[str]:
    """A file with one name on each line."""
    with closing(Workspace()) as workspace, explained(str(path)):
        text = workspace.as_utf8(workspace.open_one(path), None).text()
    return [line for line in text.replace("\r", "\n").split("\n") if line.strip()]
