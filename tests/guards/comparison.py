"""Whether tfls has a finding exactly where the real Terraform fails for some input."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.projects import Project
from tests.tools import run_terraform
from tfls.checking.checker import check_module

VERSIONS = ("1.15.5", "1.5.7")
_BATCH = 40
_FAILURE_RULES = ("type-error", "null-access", "missing-instance", "missing-element", "exhausted-fallback")


class Result(NamedTuple):
    text: str
    fails: bool
    findings: list[str]

    @property
    def is_missed(self):
        return self.fails and not self.findings

    @property
    def is_false_alarm(self):
        return bool(self.findings) and not self.fails


def compare(modules, version):
    for start in range(0, len(modules), _BATCH):
        batch = modules[start : start + _BATCH]
        with tempfile.TemporaryDirectory() as folder:
            made = Project(Path(folder), {f"m{at}/main.tf": module.text for at, module in enumerate(batch)}, version)
            findings = [_findings(made, f"m{at}") for at in range(len(batch))]
            made.write("main.tf", "".join(_call(f"m{at}", module) for at, module in enumerate(batch)))
            failing = _failing_modules(made.folder, version)
        yield from (Result(module.text, f"m{at}" in failing, findings[at]) for at, module in enumerate(batch))


def _findings(made, name):
    found = check_module(made.workspace, made.folder / name)
    return [finding.full_text for finding in found if finding.example or finding.rule in _FAILURE_RULES]


def _call(name, module):
    rows = (", ".join(f"{key} = {value}" for key, value in row.items()) for row in module.combinations)
    instances = "".join(f"    i{at} = {{ {row} }}\n" for at, row in enumerate(rows))
    arguments = "".join(f"  {key} = each.value.{key}\n" for key in module.variables)
    return f'module "{name}" {{\n  source = "./{name}"\n  for_each = {{\n{instances}  }}\n{arguments}}}\n'


def _failing_modules(folder, version):
    assert run_terraform(folder, "get", version=version).returncode == 0
    # An error of `validate` would end the plan before it came to the other modules.
    refused = json.loads(run_terraform(folder, "validate", "-json", version=version).stdout)["diagnostics"]
    assert refused == [], refused
    lines = run_terraform(folder, "plan", "-json", "-lock=false", "-input=false", version=version).stdout.splitlines()
    errors = [message["diagnostic"] for message in map(json.loads, lines) if message["@level"] == "error"]
    failing = {Path(error["range"]["filename"]).parent.name for error in errors}
    assert "" not in failing, errors
    return failing
