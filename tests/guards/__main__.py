"""Tries generated modules with every combination of their inputs under Terraform, and prints where tfls differs."""

import argparse
import sys

from tests.guards.comparison import VERSIONS, compare
from tests.guards.generator import modules
from tfls.runtime import prepare_interpreter


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.guards", description=__doc__)
    parser.add_argument("--count", type=int, default=500, help="how many modules")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--version", choices=VERSIONS, action="append", help="default: each")
    options = parser.parse_args()
    prepare_interpreter()
    wrong = 0
    for version in options.version or VERSIONS:
        results = list(compare(modules(options.count, options.seed), version))
        missed, false = ([one for one in results if getattr(one, kind)] for kind in ("is_missed", "is_false_alarm"))
        for result in (*missed, *false):
            print(result.text.partition('variable "')[0], *(result.findings or ["missed"]), "\n")
        failing = sum(result.fails for result in results)
        print(
            f"{version}: missed {len(missed)} of {failing} that fail, false alarms on {len(false)} of {len(results) - failing}",
            flush=True,
        )
        wrong += len(missed) + len(false)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
