"""Making input files, and looking at what was read from them."""

import io
import tarfile
import zipfile

import py7zr

MOMENT = 1_700_000_000_000_000
A, B = "https://example.org/a", "https://example.org/b"
BREAD = {("ann", "bread", A), ("ann", "rye", A), ("ann", "jazz", B)}


def triples(data):
    return set(zip(*(data.names(kind).take(data.ids(kind)) for kind in ("user", "tag", "resource")), strict=True))


def tags(data):
    return set(data.tags.array.to_pylist())


def skipped(data):
    return {skip.reason: skip.first_lines for file in data.report.files for skip in file.skipped}


def warnings(data):
    return "\n".join(warning for file in data.report.files for warning in file.warnings)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(parts):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in parts.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def seven_zipped(parts):
    with py7zr.SevenZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(as_bytes(content), name)
    return buffer.getvalue()
