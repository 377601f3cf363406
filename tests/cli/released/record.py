"""Records what a release does with the example of each of its rules. Run it with that release's `python -I`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tfls.checking.catalog import RULES

TFLS = [sys.executable, "-I", "-m", "tfls"]


def record(rule):
    files = {"main.tf": rule.before, **rule.beside}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text, "utf-8")
        version = ["--terraform-version", rule.version] if rule.version else []
        check = [*TFLS, "check", "--format", "json", "--hints", "--select", rule.name, *version]
        findings = json.loads(subprocess.run(check, cwd=folder, capture_output=True).stdout)
        subprocess.run([*check, "--write-baseline"], cwd=folder, capture_output=True, check=True)
        path = Path(folder, "tfls-baseline.json")
        baseline = {path.name: path.read_text("utf-8")} if path.exists() else {}
        path.unlink(missing_ok=True)
        subprocess.run([*check, "--add-ignores"], cwd=folder, capture_output=True, check=True)
        paths = (path for path in Path(folder).rglob("*") if path.is_file())
        texts = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}
    ignored = {name: text for name, text in texts.items() if text != files.get(name)}
    stored = {"ignored": ignored, "baseline": baseline}
    return {"rule": rule.name, "version": rule.version, "files": files, "findings": findings, **stored}


print("[\n" + ",\n".join(json.dumps(record(rule)) for rule in RULES.values()) + "\n]")
