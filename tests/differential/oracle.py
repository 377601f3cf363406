"""What the real program makes of expressions and of typed values, asked in batches."""

import json
import re
import subprocess
import tempfile
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tests.differential import inputs
from tests.tools import ENVIRONMENT, tool
from tfls.inference.functions.table import FUNCTIONS

# Each program, with the version of Terraform that tfls is told to follow for it.
PROGRAMS = {"terraform-1.15.5": "1.15.5", "terraform-0.13.7": "0.13.7", "opentofu": "1.15.5"}


class Answer(NamedTuple):
    type: Any
    value: Any


class RefusedError(Exception):
    """The program gave up on a whole batch."""


class Program:
    def __init__(self, name):
        self.version = PROGRAMS.get(name) or name.removeprefix("terraform-")
        self.path = tool(name, "tofu" if name == "opentofu" else "terraform")
        self.has_optional = not self.version.startswith("0.")
        self.crashes = []

    @cached_property
    def missing_functions(self):
        names = [name for name in FUNCTIONS if "::" not in name]
        calls = "".join(f'output "{name}" {{ value = {name}() }}\n' for name in names)
        gone = re.compile("no function named|no longer available")
        return {names[line] for line, detail in self._errors(calls) if gone.search(detail)}

    def evaluate(self, expressions):
        """For each expression, an `Answer` for each set of inputs, or None where it fails."""
        try:
            return self._evaluate(expressions)
        except RefusedError:
            if len(expressions) == 1:
                self.crashes += expressions
                return [[None for _ in inputs.INPUT_SETS]]
        half = len(expressions) // 2
        return self.evaluate(expressions[:half]) + self.evaluate(expressions[half:])

    def assign(self, pairs):
        """For each type and default, the variable's value as an `Answer`, or None where it is refused."""
        blocks = {at: inputs.variable(f"p{at}", *pair) for at, pair in enumerate(pairs)}
        try:
            refused = {line // 4 for line, _ in self._errors("".join(blocks.values()))}
            kept = [at for at in blocks if at not in refused]
            found = self._output("".join(blocks[at] for at in kept), f"[{', '.join(f'var.p{at}' for at in kept)}]")
        except RefusedError:
            if len(pairs) == 1:
                self.crashes += pairs
                return [None]
            return self.assign(pairs[: len(pairs) // 2]) + self.assign(pairs[len(pairs) // 2 :])
        answers = dict(zip(kept, _items(found), strict=True))
        return [answers.get(at) for at in blocks]

    def run(self, folder, *arguments):
        command = [self.path, *arguments]
        return subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, encoding="utf-8")

    def _evaluate(self, expressions):
        sets = ", ".join(
            f"{{ {', '.join(f'{name} = var.{name}_{number}' for name in inputs.VARIABLES)} }}"
            for number in inputs.INPUT_SETS
        )
        # The state cannot hold an infinity, so `jsonencode` turns one into a failure of that row alone.
        rows = "".join(f'try([for r in [{text}\n] : r if jsonencode([r]) != ""], null),\n' for text in expressions)
        found = self._output(inputs.given_values(self.has_optional), f"[for var in [{sets}] : [\n{rows}]]")
        columns = [[_items(row)[0] if row.value else None for row in _items(column)] for column in _items(found)]
        return [list(answers) for answers in zip(*columns, strict=True)]

    def _output(self, declarations, value):
        with tempfile.TemporaryDirectory() as folder:
            output = f'output "o" {{\n  sensitive = true\n  value = {value}\n}}\n'
            Path(folder, "main.tf").write_text(declarations + output, encoding="utf-8")
            run = self.run(folder, "apply", "-auto-approve", "-input=false", "-no-color")
            if run.returncode or not (written := Path(folder, "terraform.tfstate").read_bytes()):
                raise RefusedError(run.stderr)
        state = json.loads(written, parse_float=Fraction)
        return Answer(state["outputs"]["o"]["type"], state["outputs"]["o"]["value"])

    def _errors(self, text):
        """The line, from 0, and the detail of each error in a configuration."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "main.tf").write_text(text, encoding="utf-8")
            run = self.run(folder, "validate", "-json")
        if not run.stdout.startswith("{"):
            raise RefusedError(run.stderr)
        errors = [found for found in json.loads(run.stdout)["diagnostics"] if found["severity"] == "error"]
        return [(error["range"]["start"]["line"] - 1, error.get("detail", "")) for error in errors]


def _items(answer):
    return [Answer(*pair) for pair in zip(answer.type[1], answer.value, strict=True)]
