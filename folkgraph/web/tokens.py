"""Who may read, and who may write."""

import os
import re
import secrets
from dataclasses import dataclass, field
from typing import Literal

from folkgraph.errors import InputError

Access = Literal["read", "write"]


@dataclass(frozen=True)
class Tokens:
    write: str = field(repr=False)
    read: str | None = field(default=None, repr=False)
    made_up: bool = False

    @classmethod
    def from_environment(cls) -> "Tokens":
        write, read = _setting("FOLKGRAPH_TOKEN"), _setting("FOLKGRAPH_READ_TOKEN")
        if write and write == read:
            raise InputError("FOLKGRAPH_READ_TOKEN equals FOLKGRAPH_TOKEN, so it could write. Give it another value.")
        return cls(write or secrets.token_urlsafe(24), read, made_up=write is None)

    def access(self, authorization: bytes) -> Access | None:
        """What the value of an Authorization header allows."""
        scheme, _, token = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            return None
        if secrets.compare_digest(token.strip(), self.write.encode()):
            return "write"
        return "read" if self.read and secrets.compare_digest(token.strip(), self.read.encode()) else None


def _setting(name: str) -> str | None:
    token = os.environ.get(name, "").strip()
    if not re.fullmatch("[!-~]*", token):
        raise InputError(f"{name} travels in a header, so it can hold only ASCII letters, digits and punctuation.")
    return token or None
