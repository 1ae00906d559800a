"""Run every benchmark, each in a process of its own: python -m scripts.benchmarks"""

import subprocess
import sys

BENCHMARKS = (
    "solving recommending bandwidth evaluating text cypher_titles related merges autotag reading starting "
    "database mapped freshness serving scaling features"
)

if __name__ == "__main__":
    runs = {name: subprocess.run([sys.executable, "-m", f"scripts.benchmarks.{name}"]) for name in BENCHMARKS.split()}
    if failed := [name for name, run in runs.items() if run.returncode]:
        sys.exit(f"Failed: {', '.join(failed)}")
