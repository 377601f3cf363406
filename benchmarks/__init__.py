"""Measures tfls beside tflint, in one run. `python -m benchmarks --help` says how."""
