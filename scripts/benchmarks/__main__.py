"""Run the benchmarks of the manual, each in a process of its own: python -m scripts.benchmarks"""

import subprocess
import sys
import time

BENCHMARKS = (
    "recommending database starting reading solving bandwidth evaluating text cypher_titles related merges autotag "
    "mapped freshness serving scaling"
)


def succeeds(name: str) -> bool:
    started = time.monotonic()
    print(f"\n## {name}", flush=True)
    code = subprocess.run([sys.executable, "-m", f"scripts.benchmarks.{name}"]).returncode
    print(f"\n`{name}` {'failed after' if code else 'took'} {time.monotonic() - started:.0f} s.", flush=True)
    return not code


if __name__ == "__main__":
    if failed := [name for name in BENCHMARKS.split() if not succeeds(name)]:
        sys.exit(f"Failed: {', '.join(failed)}")
