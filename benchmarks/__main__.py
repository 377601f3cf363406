import argparse
import os
import shutil
import statistics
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


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="With no option, uses generated modules.")
    parser.add_argument("--edit", type=Path, action="append", metavar="FILE.tf", help="time editing this file")
    parser.add_argument("--check", type=Path, action="append", metavar="FOLDER", help="time checking this folder")
    parser.add_argument("--growth", action="store_true", help="see how tfls grows with ten times the input")
    parser.add_argument("--runs", type=int, default=_RUNS, metavar="N", help="how often to time each whole check")
    options = parser.parse_args()
    tools = Path(os.environ.get("TFLS_TEST_TOOLS", ".tools")).absolute()
    tflint = shutil.which("tflint", path=tools / "tflint/bin") or shutil.which("tflint")
    if not tflint:
        parser.error("tflint was not found; run .ci/install-tools")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if not (options.edit or options.check or options.growth):
            options.edit = [generate.module(scratch / "generated", 4000)]
            options.check = [generate.repository(scratch / "generated-repository", 100, 700).parent.parent]
        for file in options.edit or ():
            _compare_editing(file.resolve(), tflint)
        if options.check:
            _compare_checking([folder.resolve() for folder in options.check], tflint, options.runs, scratch)
        if options.growth:
            _growth(scratch)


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
    print("\n| Check of | Lines | tflint (s) | tfls (s) | Ratio | Again | One module changed | Memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for folder in folders:
        copy = shutil.copytree(folder, scratch / "copies" / folder.name, symlinks=True)
        files = sorted(path for path in copy.rglob("*.tf") if not path.is_symlink() and path.is_file())
        lines = sum(path.read_bytes().count(b"\n") for path in files)
        cold, theirs = _median_costs([[*TFLS, "check", "--no-cache"], [tflint, "--recursive"]], copy, runs)
        cost_of([*TFLS, "check"], copy)
        (again,) = _median_costs([[*TFLS, "check"]], copy, _RUNS)
        changed = statistics.median(_after_a_change(file, copy) for file in _one_of_some_modules(files))
        ratios = [seconds / theirs.seconds for seconds in (cold.seconds, again.seconds, changed)]
        cells = " | ".join(f"{ratio:.2f}" for ratio in (*ratios, cold.megabytes / theirs.megabytes))
        print(f"| {folder.name} | {lines:,} | {theirs.seconds:.1f} | {cold.seconds:.1f} | {cells} |", flush=True)


def _median_costs(commands: list[list[str]], folder: Path, runs: int) -> list[Cost]:
    rounds = [[cost_of(command, folder) for command in commands] for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def _one_of_some_modules(files: list[Path]) -> list[Path]:
    """Of five modules that are spread evenly over the repository."""
    modules = list({file.parent: file for file in files}.values())
    return [modules[len(modules) * tenths // 10] for tenths in (1, 3, 5, 7, 9)]


def _after_a_change(file: Path, folder: Path) -> float:
    file.write_bytes(file.read_bytes() + b"\n# changed\n")
    return cost_of([*TFLS, "check"], folder).seconds


def _growth(scratch: Path) -> None:
    inputs: dict[str, tuple[Callable[[Path, int], Path], int]] = {
        "A module of 70,000 lines": (generate.module, 70_000),
        "2,000 modules": (generate.repository, 2000),
        "A `cdk.tf.json` of 20 MB": (generate.synthesized, 20),
        "A chain of 5,000 locals": (generate.chain, 5000),
    }
    rows = []
    for name, (write, size) in inputs.items():
        folders = [scratch / write.__name__ / str(part) for part in (size, size // 10)]
        for folder in folders:
            write(folder, int(folder.name))
        whole, tenth = (cost_of([*TFLS, "check", "--no-cache"], folder) for folder in folders)
        rows += [(f"{name}: check (s)", whole.seconds, tenth.seconds), (f"{name}: memory (MB)", whole[1], tenth[1])]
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


def _table(title: str, first: str, second: str, rows: list[tuple[str, float | None, float | None]]) -> None:
    def cell(figure: float | None) -> str:
        return "-" if figure is None else f"{figure:,.1f}" if figure < 100 else f"{figure:,.0f}"

    print(f"\n| {title} | {first} | {second} | Ratio |\n|---|--:|--:|--:|")
    for name, ours, theirs in rows:
        print(
            f"| {name} | {cell(ours)} | {cell(theirs)} | {f'{ours / theirs:.3f}' if ours and theirs else '-'} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
