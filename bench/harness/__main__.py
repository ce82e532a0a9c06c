"""Runs Ensue and its peers on the same work, and prints tables for docs/performance.md."""
import argparse
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

from harness.bench import Bench, Failure, Skipped, install_packages
from harness.cases import Case, all_cases
from harness.tables import STANDARD, Row, Table


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help="a subject, table or case, or several joined by dots: chop, threads, "
                             "chop.threads")
    parser.add_argument("--tiny", action="store_true",
                        help="only check that everything runs; the times mean nothing")
    parser.add_argument("--repeats", type=int, metavar="N",
                        help="take the median of N runs, in place of each case's own number")
    parser.add_argument("--list", action="store_true", help="name the cases, and run none")
    arguments = parser.parse_args()
    if arguments.repeats is not None and arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    for name in arguments.names:
        if not any(case.answers_to(name) for case in all_cases()):
            parser.error(f"no case answers to {name}; see --list")
    return arguments


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores"


def run_case(case: Case, arguments: argparse.Namespace, rows: list[Row]) -> bool:
    """Adds the rows that it yields, and gives False if it fails."""
    print(f"{case.name}:", file=sys.stderr)
    began = time.monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="ensue-bench-") as folder:
            for row in case.function(Bench(Path(folder), arguments.tiny, arguments.repeats)):
                print("  " + " | ".join(row), file=sys.stderr)
                rows.append(row)
    except Skipped as reason:
        print(f"  skipped: {reason}", file=sys.stderr)
        return not os.environ.get("CI")
    except Failure as reason:
        print(f"  FAILED: {reason}", file=sys.stderr)
        return False
    print(f"  took {time.monotonic() - began:.1f} s", file=sys.stderr)
    return True


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        for case in all_cases():
            print(case.name + ("  (only when named)" if case.slow else ""))
        return 0
    cases = [case for case in all_cases() if case.is_chosen_by(arguments.names)]
    install_packages(*sorted({package for case in cases for package in case.packages}))
    tables: dict[Table, list[Row]] = {table: [] for table in STANDARD}
    failed = [case.name for case in cases
              if not run_case(case, arguments, tables.setdefault(case.table, []))]
    print(machine() + (". Tiny sizes: these times mean nothing." if arguments.tiny else "."))
    for table, rows in tables.items():
        if rows:
            print("\n" + table.markdown(rows))
    if failed:
        print(f"\nFailed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
