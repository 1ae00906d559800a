"""How library code reports long work without printing."""

from collections.abc import Callable

# Called with a label such as "Writing posts", the amount done and the total (None while unknown), from any thread.
Progress = Callable[[str, int, int | None], None]
# One entry at most. It is called once, when this process first has to compile a kernel. That can be in any call.
before_compiling: list[Callable[[], object]] = []


def silent(label: str, done: int, total: int | None) -> None:
    """The default `Progress`."""
