import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks import editing, generate
from benchmarks.commands import Cost, cost_of
from benchmarks.editing import Editor

TFLS = [sys.executable, "-m", "tfls"]
_RUNS = 3
_ROUNDS_OF_SITTING = 4
_Row = tuple[str, float | None, float | None]
_Writers = dict[str, tuple[Callable[[Path, int], Path], int]]
_LARGE_TEXTS: _Writers = {
    "A module of 70,000 lines": (generate.module, 70_000),
    "2,000 modules": (generate.repository, 2000),
    "A `cdk.tf.json` of 20 MB": (generate.synthesized, 20),
    "A chain of 5,000 locals": (generate.chain, 5000),
}
_MANY_DEPLOYMENTS: _Writers = {
    "200 environments": (generate.environments, 200),
    "500 Terragrunt units": (generate.units, 500),
    "10,000 instances": (generate.instances, 10_000),
}


def main() -> None:
    options = _parser().parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # What the user has fetched would add modules that tflint does not read.
        os.environ["TFLS_CACHE_DIR"] = str(scratch / "cache")
        if not any(value for name, value in vars(options).items() if name != "runs"):
            options.edit = [generate.module(scratch / "generated", 4000)]
            options.check = [generate.repository(scratch / "generated-repository", 100, 700).parent.parent]
        for file in options.edit or ():
            _compare_editing(file.resolve(), _program("tflint"))
        if options.check:
            _compare_checking([folder.resolve() for folder in options.check], _program("tflint"), options.runs, scratch)
        if options.plan:
            _compare_planning(*options.plan, options.runs, scratch)
        if options.diff:
            _compare_diffing(*options.diff, options.runs, scratch)
        if options.deployments:
            _table("Deployments", "Full size", "A tenth", _deployment_rows(options.runs, scratch))
        if options.growth:
            _growth(scratch)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="With no option, uses generated modules.")
    parser.add_argument("--edit", type=Path, action="append", metavar="FILE.tf", help="time editing this file")
    parser.add_argument("--check", type=Path, action="append", metavar="FOLDER", help="time checking this folder")
    parser.add_argument(
        "--plan", type=Path, nargs=2, metavar=("REPOSITORY", "FOLDER"), help="time planning a folder inside it"
    )
    parser.add_argument(
        "--diff", type=Path, nargs=2, metavar=("REPOSITORY", "FOLDER"), help="time a diff of a change to that root"
    )
    parser.add_argument("--deployments", action="store_true", help="ten times the environments, units and instances")
    parser.add_argument("--growth", action="store_true", help="ten times the text")
    parser.add_argument("--runs", type=int, default=_RUNS, metavar="N", help="how often to time each command")
    return parser


def _program(name: str) -> str:
    tools = Path(os.environ.get("TFLS_TEST_TOOLS", ".tools")).absolute()
    installed = sorted(tools.glob(f"{name}*/bin"), key=lambda path: [*map(int, re.findall(r"\d+", path.parent.name))])
    found = shutil.which(name, path=installed[-1]) if installed else shutil.which(name)
    return found or sys.exit(f"{name} was not found; run .ci/install-tools")


def _compare_editing(file: Path, tflint: str) -> None:
    """The two take turns, as the speed of a machine drifts."""
    commands, busiest = ([*TFLS, "serve"], [tflint, "--langserver"]), editing.inside_busiest_local(file)
    declaring_file, in_the_type = editing.inside_busiest_type(file.parent)

    def figures(opened: Path, measure: Callable[[Editor], float | None]) -> list[float | None]:
        found = []
        for command in commands:
            with closing(Editor(command, opened)) as editor:
                found.append(measure(editor))
        return found

    starts = [figures(file, lambda editor: editor.first_diagnostics_ms) for _ in range(_RUNS)]
    rows = {
        "First diagnostics (ms)": [*map(statistics.median, zip(*starts, strict=True))],
        "Edit at the end (ms)": figures(file, lambda editor: editor.edit_ms(editing.at_the_end)),
        "Edit in the most-read local (ms)": figures(file, lambda editor: editor.edit_ms(busiest)),
        "Edit in the most-read variable's type (ms)": figures(declaring_file, lambda one: one.edit_ms(in_the_type)),
    }
    with closing(Editor(commands[0], file)) as editor:
        rows["First hover (ms)"] = [editor.first_hover_ms(), None]
        rows["Hover (ms)"] = [editor.hover_ms(), None]
        rows["Slowest hover during a check (ms)"] = [editor.hover_during_check_ms(busiest), None]
        rows["Slowest hover during a long request (ms)"] = [editor.hover_during_requests_ms(), None]
        rows["Memory (MB)"] = [editor.megabytes(), None]
        rows["Memory after a long sitting (MB)"] = [editor.megabytes_after_sitting(busiest, _ROUNDS_OF_SITTING), None]
    _table(f"{file.parent.name}/{file.name}", "tfls", "tflint", [(name, *pair) for name, pair in rows.items()])


def _compare_checking(folders: list[Path], tflint: str, runs: int, scratch: Path) -> None:
    print("\n| Check of | Lines | tflint (s) | tfls (s) | Ratio | Again | Memory |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for folder in folders:
        copy = _copied(folder, scratch)
        files = (path for path in copy.rglob("*.tf") if not path.is_symlink() and path.is_file())
        lines = sum(path.read_bytes().count(b"\n") for path in files)
        rounds = [[_first_check(copy, scratch), cost_of([tflint, "--recursive"], copy)] for _ in range(runs)]
        cold, theirs = _medians(rounds)
        (again,) = _median_costs([[*TFLS, "check"]], copy, _RUNS)
        ratios = [seconds / theirs.seconds for seconds in (cold.seconds, again.seconds)]
        cells = " | ".join(f"{ratio:.2f}" for ratio in (*ratios, cold.megabytes / theirs.megabytes))
        print(f"| {folder.name} | {lines:,} | {theirs.seconds:.1f} | {cold.seconds:.1f} | {cells} |", flush=True)


def _first_check(folder: Path, scratch: Path) -> Cost:
    """It finds no results, and has to write them."""
    shutil.rmtree(scratch / "cache/results", ignore_errors=True)
    return cost_of([*TFLS, "check"], folder)


def _compare_planning(repository: Path, folder: Path, runs: int, scratch: Path) -> None:
    """Each has a copy of its own, so that tfls does without what `init` installs."""
    terraform = _program("terraform")
    ours, theirs = (_copied(repository, scratch) / folder for _ in range(2))
    _succeed([terraform, "init", "-backend=false", "-input=false"], theirs)
    commands = [([*TFLS, "plan"], ours), ([terraform, "validate"], theirs)]
    for command in commands:
        _succeed(*command)
    rounds = [[cost_of(*command) for command in commands] for _ in range(runs)]
    _table(folder.as_posix(), "tfls plan", "terraform validate", _cost_rows("Plan", *_medians(rounds)))


def _compare_diffing(repository: Path, folder: Path, runs: int, scratch: Path) -> None:
    copy, git = _copied(repository, scratch), ["git", "-c", "user.name=tfls", "-c", "user.email=tfls@example.com"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "--no-verify", "--message=Before"]):
        _succeed([*git, *arguments], copy)
    with min((copy / folder).glob("*.tf")).open("a") as file:
        file.write('\nresource "terraform_data" "added" {}\n')
    if "terraform_data.added" not in _succeed([*TFLS, "diff"], copy):
        sys.exit(f"{folder} is not a root module")
    costs = _median_costs([[*TFLS, "diff"], [_program("tflint"), "--recursive"]], copy, runs)
    _table(folder.as_posix(), "tfls diff", "tflint", _cost_rows("One changed stack", *costs))


def _copied(repository: Path, scratch: Path) -> Path:
    copy = Path(tempfile.mkdtemp(dir=scratch), repository.resolve().name)
    return shutil.copytree(repository, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))


def _succeed(command: list[str], folder: Path) -> str:
    """A command that fails would be timed for less than its work."""
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if run.returncode:
        sys.exit(f"{' '.join(command)} failed in {folder}:\n{run.stdout}{run.stderr}")
    return run.stdout


def _median_costs(commands: list[list[str]], folder: Path, runs: int) -> list[Cost]:
    return _medians([[cost_of(command, folder) for command in commands] for _ in range(runs)])


def _medians(rounds: list[list[Cost]]) -> list[Cost]:
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def _cost_rows(name: str, first: Cost, second: Cost) -> list[_Row]:
    return [(f"{name} (s)", first.seconds, second.seconds), (f"{name} (MB)", first.megabytes, second.megabytes)]


def _at_two_sizes(write: Callable[[Path, int], Path], size: int, scratch: Path) -> list[Path]:
    folders = [scratch / write.__name__ / str(part) for part in (size, size // 10)]
    for folder in folders:
        write(folder, int(folder.name))
    return folders


def _deployment_rows(runs: int, scratch: Path) -> list[_Row]:
    rows = []
    for name, (write, size) in _MANY_DEPLOYMENTS.items():
        folders = _at_two_sizes(write, size, scratch)
        for command in [["check", "--no-cache", "--strict"], *[["plan"]] * (write is generate.instances)]:
            _succeed([*TFLS, *command], folders[1])
            rounds = [[cost_of([*TFLS, *command], folder) for folder in folders] for _ in range(runs)]
            rows += _cost_rows(f"{name}: {command[0]}", *_medians(rounds))
    return rows


def _growth(scratch: Path) -> None:
    rows = []
    for name, (write, size) in _LARGE_TEXTS.items():
        costs = (cost_of([*TFLS, "check", "--no-cache"], folder) for folder in _at_two_sizes(write, size, scratch))
        rows += _cost_rows(f"{name}: check", *costs)
    for name, path in (("One of 2,000 modules", "repository/{}/module1"), ("The module of 70,000 lines", "module/{}")):
        sizes = (2000, 200) if "repository" in path else (70_000, 7000)
        figures = []
        for size in sizes:
            file = scratch / path.format(size) / "main.tf"
            with closing(Editor([*TFLS, "serve"], file, root=scratch / path.partition("/")[0] / str(size))) as editor:
                figures.append((editor.first_diagnostics_ms, editor.edit_ms(editing.at_the_end)))
        rows += [(f"{name}: {what} (ms)", *pair) for what, *pair in zip(("open", "edit"), *figures, strict=True)]
    hovers = []
    for size in (2000, 200):
        root = scratch / "repository" / str(size)
        with closing(Editor([*TFLS, "serve"], root / "module0/main.tf", root=root)) as editor:
            editor.first_hover_ms()
            hovers.append(editor.hover_during_requests_ms())
    rows.append(("2,000 callers: slowest hover during a long request (ms)", *hovers))
    _table("Growth", "Full size", "A tenth", rows)
    file = generate.module(scratch / "edited", 1000)
    with closing(Editor([*TFLS, "serve"], file)) as editor:
        sizes = []
        for count in (1000, 4000):
            editor.edit_ms(editing.inside_busiest_local(file), count)
            sizes.append(editor.megabytes())
    _table("A long sitting", "5,000 edits", "1,000 edits", [("Memory (MB)", sizes[1], sizes[0])])


def _table(title: str, first: str, second: str, rows: list[_Row]) -> None:
    def cell(figure: float | None) -> str:
        return "-" if figure is None else f"{figure:,.{(figure < 10) + (figure < 100)}f}"

    print(f"\n| {title} | {first} | {second} | Ratio |\n|---|--:|--:|--:|")
    for name, ours, theirs in rows:
        print(
            f"| {name} | {cell(ours)} | {cell(theirs)} | {f'{ours / theirs:.3f}' if ours and theirs else '-'} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
