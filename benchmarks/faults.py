"""500 examinees sit a test through 50 kills and 5 restarts of the database (docs/monitoring.md). Linux only.

python benchmarks/faults.py sqlite
python benchmarks/faults.py postgres
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from faults.run import Size, failures_in, run


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database", choices=("sqlite", "postgres"))
    database = parser.parse_args().database
    with tempfile.TemporaryDirectory() as folder:
        report = run(database, Path(folder), Size())
    print(json.dumps(report, indent=2))
    sys.exit("\n".join(failures_in(report)) or None)


if __name__ == "__main__":
    main()
