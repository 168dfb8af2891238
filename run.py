"""Run tailorcat from this folder with nothing installed but Python.

    python run.py COMMAND ...    the same as `tailorcat COMMAND ...`
    python run.py --test ...     the tests; further arguments go to pytest

The first run makes `.venv` here and installs the versions in constraints.txt.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")))
    stamp = ROOT / ".venv" / f"installed{extras}"
    if stamp.exists() and stamp.read_text("utf-8") == f"{ROOT} {wanted.hexdigest()}":
        return
    print("Installing into .venv (once) ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-c", "constraints.txt", "-e", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(f"{ROOT} {wanted.hexdigest()}", "utf-8")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an older Python meets first)
        sys.exit("tailorcat needs Python 3.11 or newer.")
    testing = arguments[:1] == ["--test"]
    install("[test]" if testing else "")
    module = ["pytest", "-n", "auto", *arguments[1:]] if testing else ["tailorcat", *arguments]
    command = [str(PYTHON), "-m", *module]
    if testing:
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)  # No process is left between, so whatever ends this one ends the server.
    child = subprocess.Popen(command)
    # Ctrl-C reaches the child by itself, and is the child's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
