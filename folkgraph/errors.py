"""Every error that a user can cause. Each message names the cause and the remedy."""


class FolkGraphError(Exception):
    """The root of all of folkgraph's errors."""


class InputError(FolkGraphError):
    """A file, a name or an argument cannot be used."""


class DatabaseError(FolkGraphError):
    """Neo4j cannot be reached, refused a request, or holds something that rules the request out."""


class ServerError(FolkGraphError):
    """The managed Neo4j cannot be installed, started or stopped."""


class ClusterError(FolkGraphError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class ConvergenceError(FolkGraphError):
    """The solver cannot prove the tolerance that was asked for."""


class EmptyFileError(InputError):
    """A file has no rows at all, as opposed to none that can be used."""


class MissingExtraError(FolkGraphError):
    """A feature needs packages that a plain install leaves out."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f'{feature} needs the extra `{extra}`. In a clone of folkgraph, run: pip install ".[{extra}]"')


class UnknownNameError(InputError):
    """A user, tag or resource that has to exist does not."""
