"""Every speed benchmark in turn, on one core and beside the peers that are installed.

    python benchmarks/all.py               everything
    python benchmarks/all.py engine files  these groups
    python benchmarks/all.py tailor qti    these parts

Use a quiet machine. The accuracy of the methods has its own scripts, which docs/figures.md names.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

GROUPS = {
    "engine": ["everything", "irt", "calibrate", "stradaptive", "tailor", "selfcal_speed"],
    "laboratory": ["analyze speed", "study", "reports"],
    "files": ["files", "qti"],
    "server": ["pages", "server_load", "postgres_cost"],
}
PARTS = {line.split()[0]: line for lines in GROUPS.values() for line in lines}
LINUX_ONLY = "server_load", "postgres_cost"
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "RAYON", "NUMBA")}


def run(line: str) -> bool:
    """Whether the script ran to its end."""
    name, *arguments = line.split()
    print(f"\n== {name}", flush=True)
    if name in LINUX_ONLY and sys.platform != "linux":
        print("Skipped: it needs Linux.")
        return True
    command, start = [sys.executable, "-u", Path(__file__).with_name(f"{name}.py"), *arguments], time.perf_counter()
    failed = subprocess.run(command, env=os.environ | ONE_THREAD, check=False).returncode
    print(f"== {name} {'FAILED after' if failed else 'took'} {time.perf_counter() - start:.0f} s", flush=True)
    return not failed


def main() -> None:
    known = {name: [line] for name, line in PARTS.items()} | GROUPS
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or GROUPS
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no '{unknown[0]}'. Choose from {', '.join(known)}.")
    lines = dict.fromkeys(line for name in names for line in known[name])
    if failed := [line for line in lines if not run(line)]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
