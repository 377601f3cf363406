"""Fuzzes a reader: `python -m tests.syntax.fuzz native|json|template -max_total_time=600`, after `pip install atheris`."""

import sys
import tempfile
from pathlib import Path

from tests.syntax.samples import SAMPLES, assert_reads


def main():
    import atheris

    from tfls.runtime import prepare_interpreter
    from tfls.syntax import (
        bodies,
        document,
        escapes,
        expressions,
        json_bodies,
        json_values,
        legacy,
        skeleton,
        templates,
    )

    prepare_interpreter()
    for module in (bodies, document, escapes, expressions, json_bodies, json_values, legacy, skeleton, templates):
        holders = [module, *(found for found in vars(module).values() if isinstance(found, type))]
        for function in (found for holder in holders for found in vars(holder).values()):
            if getattr(function, "__module__", None) == module.__name__ and hasattr(function, "__code__"):
                atheris.instrument_func(function)
    reader, *flags = sys.argv[1:]
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(SAMPLES[reader]):
            Path(corpus, str(number)).write_text(sample, "utf-8")
        atheris.Setup(
            [sys.argv[0], corpus, "-timeout=10", *flags],
            lambda data: assert_reads(reader, data.decode(errors="ignore")),
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
