"""Shows how two versions of tfls differ, in their findings and in the types of every named value, under a folder."""

import argparse
import json
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tfls.workspace.layout import module_folders


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    parser.add_argument("old", type=shlex.split, help="the command of one version, such as old/.venv/bin/tfls")
    parser.add_argument("new", type=shlex.split, help="the command of the other")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--hints", action="store_true", help="compare hints too")
    parser.add_argument("--types", action="store_true", help="compare types too, which takes a run for each module")
    options = parser.parse_args()
    differences = 0
    for folder in options.folders:
        for line in _differences(options, folder):
            differences += 1
            print(line, flush=True)
    return int(differences > 0)


def _differences(options: argparse.Namespace, root: Path) -> Iterator[str]:
    old, new = (_findings(command, root, options.hints) for command in (options.old, options.new))
    for place in sorted(old.keys() | new.keys()):
        if old.get(place) != new.get(place):
            name = f"{root / place[0]}:{place[1]}:{place[2]}"
            yield from (f"{sign} {name} {side[place]}" for sign, side in (("-", old), ("+", new)) if place in side)
    for module in module_folders(root, lambda _: False) if options.types else ():
        with ThreadPoolExecutor() as pool:
            before, after = pool.map(_run, (options.old, options.new), [module] * 2, ["type"] * 2)
        for name in sorted(name for name in before | after if before.get(name) != after.get(name)):
            yield f"~ {module} {name}\n    - {json.dumps(before.get(name))}\n    + {json.dumps(after.get(name))}"


def _findings(command: list[str], folder: Path, with_hints: bool) -> dict[tuple[str, int, int, str], str]:
    found = _run(command, folder, "check", *["--hints"] * with_hints)
    return {
        (f["file"], f["line"], f["column"], f["rule"]): f"{f['severity']}[{f['rule']}] {f['message']}" for f in found
    }


def _run(command: list[str], folder: Path, *arguments: str) -> Any:
    run = subprocess.run([*command, *arguments, "--format", "json"], cwd=folder, capture_output=True, encoding="utf-8")
    if run.returncode > 1:
        sys.exit(f"{shlex.join(command)} failed in {folder}: {run.stderr}")
    return json.loads(run.stdout)


if __name__ == "__main__":
    sys.exit(main())
