"""The driver's errors: which are worth another try, and what each means to a user."""

from collections.abc import Iterator
from contextlib import contextmanager

from neo4j import exceptions

from folkgraph.errors import DatabaseError, FolkGraphError, InputError


class AlreadyExistsError(DatabaseError):
    """A write met a uniqueness constraint."""


class TooLargeError(DatabaseError):
    """A transaction needs more memory than the server allows it."""


class LostRace(DatabaseError):
    """Raised inside a transaction to have it run again, because another writer changed what it had read."""


# Neo4j's answer seldom names a full disk, and it takes no more writes until it has restarted.
_IF_FULL = "If its disk is full, free some space and restart it first (the managed one with `folkgraph db stop`)."
# By a part of Neo4j's status code: the error to raise, and the remedy. The first match counts.
_MEANINGS: dict[str, tuple[type[FolkGraphError], str]] = {
    "Security.Unauthorized": (DatabaseError, "Check NEO4J_USERNAME and NEO4J_PASSWORD."),
    "AuthenticationRateLimit": (DatabaseError, "Check NEO4J_USERNAME and NEO4J_PASSWORD, and wait a few seconds."),
    "CredentialsExpired": (DatabaseError, "Give the account a new password, and put that in NEO4J_PASSWORD."),
    "Security.": (DatabaseError, "Use an account with the right to do this, in NEO4J_USERNAME."),
    "DatabaseNotFound": (DatabaseError, "Check NEO4J_DATABASE, or unset it to use the account's home database."),
    "DatabaseUnavailable": (DatabaseError, f"Wait until the database is online, then run this again. {_IF_FULL}"),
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


def worth_retrying(error: Exception) -> bool:
    if isinstance(error, exceptions.Neo4jError):
        # Running out of memory counts as transient, but the same transaction would only run out again.
        lost_race = any(race in (error.code or "") for race in _LOST_RACES)
        lost_race |= _NODE_IN_USE in (error.message or "")
        return lost_race or (error.is_retryable() and _meaning(error)[0] is not TooLargeError)
    return isinstance(error, exceptions.SessionExpired | LostRace)


@contextmanager
def translated(server: str) -> Iterator[None]:
    """Raise the driver's errors as folkgraph's. `server` is how the messages name it."""
    try:
        yield
    except exceptions.Neo4jError as error:
        error_type, remedy = _meaning(error)
        raise error_type(f"{server} answered: {(error.message or '').rstrip()}\n{remedy}") from error
    except exceptions.DriverError as error:
        raise DatabaseError(
            f"Cannot reach {server}: {str(error).partition(chr(10))[0].rstrip(':')}\n"
            "Check that it is running and that NEO4J_URI names its Bolt port, then run this again."
        ) from error


def _meaning(error: exceptions.Neo4jError) -> tuple[type[FolkGraphError], str]:
    return next((meaning for part, meaning in _MEANINGS.items() if part in (error.code or "")), _OTHERWISE)
