"""`python -m tests.syntax.fuzz native|json|template|tokens|format -max_total_time=600`, after `pip install atheris`."""

import functools
import sys
import tempfile
from pathlib import Path

from tests.syntax.samples import AWKWARD, SAMPLES, assert_formats, assert_reads, assert_tokenizes
from tfls.runtime import prepare_interpreter

_NATIVE = [*SAMPLES["native"], *AWKWARD.split("\n\n")]
TARGETS = {
    **{reader: (functools.partial(assert_reads, reader), samples) for reader, samples in SAMPLES.items()},
    "tokens": (assert_tokenizes, [*_NATIVE, *SAMPLES["template"]]),
    "format": (assert_formats, _NATIVE),
}


def main():
    import atheris

    prepare_interpreter()
    for module in [module for name, module in sys.modules.items() if name.startswith("tfls.syntax.")]:
        holders = [module, *(found for found in vars(module).values() if isinstance(found, type))]
        for function in (found for holder in holders for found in vars(holder).values()):
            if getattr(function, "__module__", None) == module.__name__ and hasattr(function, "__code__"):
                atheris.instrument_func(function)
    target, *flags = sys.argv[1:]
    check, samples = TARGETS[target]
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(samples):
            Path(corpus, str(number)).write_text(sample, "utf-8")
        atheris.Setup([sys.argv[0], corpus, "-timeout=10", *flags], lambda data: check(data.decode(errors="ignore")))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
