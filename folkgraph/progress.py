"""How library code reports long work without printing."""

from collections.abc import Callable

# Called with a label such as "Writing posts", the amount done and the total (None while unknown), from any thread.
Progress = Callable[[str, int, int | None], None]


def silent(label: str, done: int, total: int | None) -> None:
    """The default `Progress`."""
