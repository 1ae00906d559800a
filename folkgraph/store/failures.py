"""The driver's errors: which are worth another try, and what each means to a user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from neo4j import exceptions

from folkgraph.errors import DatabaseError, FolkGraphError, InputError


class AlreadyExistsError(DatabaseError):
    """A write met a uniqueness constraint."""


class TooLargeError(DatabaseError):
    """A transaction needs more memory than the server allows it."""


class LostRace(DatabaseError):
    """Raised inside a transaction to have it run again, because another writer changed what it had read."""


class StartOverError(DatabaseError):
    """A job cannot build on its earlier transactions: it lost its lock, or the server restarted."""


class InDoubtError(DatabaseError):
    """The connection broke during a commit, which may or may not have happened."""


@dataclass(frozen=True)
class Wording:
    """How messages name a server, and the settings that their reader reached it with."""

    server: str = "Neo4j"
    uri: str = "the URI"
    login: str = "auth="
    database: str = "database="
    if_down: str = "Check that it is running and that {uri} names its Bolt port"
    restart: str = "restart it (the managed one with `folkgraph db stop`)"  # `db env` gives out its URI


FROM_ENVIRONMENT = Wording(uri="NEO4J_URI", login="NEO4J_USERNAME and NEO4J_PASSWORD", database="NEO4J_DATABASE")

_OLDEST = (5, 26)
_UPGRADE = "folkgraph needs Neo4j {}.{} or later. Upgrade the server.".format(*_OLDEST)
# Neo4j's answer seldom names a full disk, and it takes no more writes until it has restarted.
_IF_FULL = "If its disk is full, free some space and {restart} first."
# By a part of Neo4j's status code: the error to raise, and the remedy. The first match counts.
_MEANINGS: dict[str, tuple[type[FolkGraphError], str]] = {
    "Security.Unauthorized": (DatabaseError, "Check {login}."),
    "AuthenticationRateLimit": (DatabaseError, "Check {login}, and wait a few seconds."),
    "CredentialsExpired": (DatabaseError, "Give the account a new password, and update {login}."),
    "Security.": (DatabaseError, "Use an account with the right to do this, in {login}."),
    "DatabaseNotFound": (DatabaseError, "Check {database}, or leave it out to use the account's home database."),
    "DatabaseUnavailable": (DatabaseError, f"Wait until the database is online, then run this again. {_IF_FULL}"),
    "NotALeader": (DatabaseError, "Wait until the cluster has a leader, then run this again."),
    "OnReadOnly": (DatabaseError, "Make the database writable, then run this again."),
    "ConstraintValidationFailed": (AlreadyExistsError, "Check the constraints on User, Tag, Resource and Post."),
    "OutOfMemory": (TooLargeError, "Give Neo4j a larger heap, or raise its limits on transaction memory."),
    "TransactionMemoryLimit": (TooLargeError, "Raise Neo4j's limits on transaction memory."),
    "ParameterMissing": (InputError, "Give each one a value, on the command line with --param KEY=VALUE."),
    "ClientError.Statement.": (InputError, "Check the query and its parameters."),
}
_OTHERWISE = (DatabaseError, f"Look in the server's log, then run this again. {_IF_FULL}")

# Neo4j does not call these transient, but they come from losing a race with another writer.
_LOST_RACES = ("EntityNotFound", "EquivalentSchemaRuleAlreadyExists")
_NODE_IN_USE = "because it still has relationships"  # its code is that of any broken constraint
_NO_COMMON_PROTOCOL = "does not support communication with this driver"


def require_version(agent: str, wording: Wording) -> None:
    """`agent` is what the server calls itself, such as Neo4j/5.26.30."""
    version = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
    if version and (int(version[1]), int(version[2])) < _OLDEST:
        raise DatabaseError(f"{wording.server} is version {agent.partition('/')[2]}, and {_UPGRADE}")


def is_disconnection(error: Exception) -> bool:
    kinds = exceptions.ServiceUnavailable, exceptions.SessionExpired, exceptions.ConnectionAcquisitionTimeoutError
    return isinstance(error, kinds)


def is_about_bookmarks(error: Exception) -> bool:
    return isinstance(error, exceptions.Neo4jError) and "Bookmark" in (error.code or "")


def worth_retrying(error: Exception) -> bool:
    if isinstance(error, exceptions.WriteServiceUnavailable):  # over bolt://, with no other member to turn to
        return False
    if isinstance(error, exceptions.Neo4jError):
        # Running out of memory counts as transient, but the same transaction would only run out again.
        lost_race = any(race in (error.code or "") for race in _LOST_RACES)
        lost_race |= _NODE_IN_USE in (error.message or "")
        transient = error.is_retryable() and _meaning(error)[0] is not TooLargeError
        return lost_race or transient or is_about_bookmarks(error)
    return is_disconnection(error) or isinstance(error, LostRace)


@contextmanager
def translated(wording: Wording) -> Iterator[None]:
    """Raise the driver's errors as folkgraph's."""
    try:
        yield
    except exceptions.Neo4jError as error:
        error_type, remedy = _meaning(error)
        answer = (error.message or "").rstrip()
        server = wording.server[0].upper() + wording.server[1:]
        raise error_type(f"{server} answered: {answer}\n{remedy.format_map(vars(wording))}") from error
    except exceptions.WriteServiceUnavailable as error:
        raise DatabaseError(
            f"A write was refused by {wording.server}, which is a follower in a cluster, or read-only. "
            f"In a cluster, start {wording.uri} with neo4j:// in place of bolt://, so that writes find the leader."
        ) from error
    except exceptions.DriverError as error:
        if _NO_COMMON_PROTOCOL in str(error):
            raise DatabaseError(f"{wording.server} speaks no protocol that the driver knows. {_UPGRADE}") from error
        raise DatabaseError(
            f"Cannot reach {wording.server}: {str(error).partition(chr(10))[0].rstrip(':')}\n"
            f"{wording.if_down.format_map(vars(wording))}, then run this again."
        ) from error


def _meaning(error: exceptions.Neo4jError) -> tuple[type[FolkGraphError], str]:
    return next((meaning for part, meaning in _MEANINGS.items() if part in (error.code or "")), _OTHERWISE)
