"""The real programs that tests compare with. `.ci/install-tools` installs them."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TOOLS = Path(os.environ.get("TFLS_TEST_TOOLS", ROOT / ".tools"))
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("TF_")} | {
    "CHECKPOINT_DISABLE": "1"
}


def need(is_there, what):
    """Skips a test whose program is missing, except in CI, where that is a failure."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed; see docs/development.md")


def tool(package, program):
    path = TOOLS / package / "bin" / program
    need(path.exists(), package)
    return path


def terraform(version="1.15.5"):
    return tool(f"terraform-{version}", "terraform")


def run_terraform(folder, *arguments, version="1.15.5"):
    command = [terraform(version), *arguments]
    return subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, encoding="utf-8")


def run_terragrunt(folder, *arguments):
    """Only for files that a test has written, since they can make Terragrunt run anything."""
    command = [tool("terragrunt", "terragrunt"), *arguments, "--no-color", "--non-interactive"]
    environment = ENVIRONMENT | {"TG_TF_PATH": str(terraform())}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


def applied_outputs(folder, version="1.15.5"):
    """The value of each output after a real `terraform apply`."""
    for arguments in (["get"], ["apply", "-auto-approve", "-input=false"], ["output", "-json"]):
        run = run_terraform(folder, *arguments, "-no-color", version=version)
        assert run.returncode == 0, run.stderr
    return {name: output["value"] for name, output in json.loads(run.stdout).items()}
