"""Compares tfls with a real program on generated expressions, and prints where they disagree."""

import argparse
import sys

from tests.differential.comparison import Comparison
from tests.differential.oracle import PROGRAMS, Program
from tfls.runtime import prepare_interpreter


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential", description=__doc__)
    parser.add_argument("--count", type=int, default=5000, help="how many expressions")
    parser.add_argument(
        "--pairs", type=int, help="how many constraints with a default, which are slow (default: a tenth)"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--program", choices=PROGRAMS, default="terraform-1.15.5")
    options = parser.parse_args()
    prepare_interpreter()
    comparison = Comparison(Program(options.program)).run(options.count, options.seed, options.pairs)
    for measure in sorted({*comparison.counts, "disagreements"}):
        print(f"{comparison.counts[measure]:8} {measure}", flush=True)
    for text in comparison.program.crashes:
        print(f"{options.program} crashes on {text}")
    for found in comparison.narrowed(options.count, options.seed) if comparison.disagreements else ():
        print(found)
    return 1 if comparison.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
