"""Runs the Markdown files beside this one. Each `##` section is one project.

A fenced block is a file, `main.tf` unless its first line names another, and `version=` picks the Terraform. A line that
must have a finding ends in `# warning: [rule]` or `# error: [rule]`; any other finding fails the test. Where there
are no comments, the mark is a line under the block: `finding: file:line warning [rule]`.
A line of carets, `#  ^^^^ string`, gives the type that hover shows for the text above it.
A block marked `result` is what the real Terraform must give as the output `result` once the fixes are applied.
"""

import json
import random
import re
from pathlib import Path

import pytest

from tests.projects import Project
from tests.tools import applied_outputs, run_terraform
from tfls.checking.bulk_fixing import fix_module
from tfls.checking.checker import check_module
from tfls.ide.cursor import cursor_at
from tfls.types.printing import format_type
from tfls.values.join import plain_type

_BLOCK = re.compile(r"(?ms)^```\w+ ?([^\n]*)\n(.*?)^```")
_MARK = re.compile(r" +# (error|warning|hint): \[([\w-]+)\]$", re.MULTILINE)
_TYPE = re.compile(r"(?m)^(.*)\n( *# *)(\^+) (.+)$")
_ARGUMENT = re.compile(r"(?m)^ +\w+ *=.*[^{[(\n]\n")
_FINDING = re.compile(r"(?m)^finding: (\S+):(\d+) (error|warning) \[([\w-]+)\]")


def _stories():
    for page in sorted(Path(__file__).parent.glob("*.md")):
        for section in page.read_text("utf-8").split("\n## ")[1:]:
            yield pytest.param(section, id=f"{page.stem}: {section.splitlines()[0]}")


def _read(section):
    files, version, result = {}, "1.15.5", None
    expected = [(name, int(line), severity, rule) for name, line, severity, rule in _FINDING.findall(section)]
    for words, text in _BLOCK.findall(section):
        version = next((word[8:] for word in words.split() if word.startswith("version=")), version)
        name = next((word for word in words.split() if "=" not in word), "main.tf")
        if name == "result":
            result = text
            continue
        files[name] = _MARK.sub("", text)
        expected += [(name, text.count("\n", 0, mark.start()) + 1, *mark.groups()) for mark in _MARK.finditer(text)]
    return files, version, sorted(expected), result


def _found(made, expected):
    """What is never read, and hints, count only in a story that marks one."""
    hints, unused = (any(word in mark[part] for mark in expected) for word, part in (("hint", 2), ("unused", 3)))
    places = ((finding.location, finding) for finding in made.findings(hints, unused))
    return sorted((at.path.relative_to(made.folder).as_posix(), at.line + 1, f.severity, f.rule) for at, f in places)


@pytest.mark.parametrize("section", list(_stories()))
def test_findings_are_the_marked_ones_however_the_files_are_saved(project, section):
    files, version, expected, _ = _read(section)
    assert _found(project(files, version), expected) == expected
    as_on_windows = {
        name: "\ufeff" * (not name.endswith((".json", ".csv"))) + text.replace("\n", "\r\n")
        for name, text in files.items()
    }
    assert _found(project(as_on_windows, version), expected) == expected


@pytest.mark.parametrize("section", list(_stories()))
def test_putting_a_line_back_ends_as_a_cold_start_does(project, section):
    files, version, _, _ = _read(section)
    made = project(files, version)
    cold = check_module(made.workspace, made.folder)
    arguments = [(name, line) for name, text in files.items() for line in _ARGUMENT.finditer(text)]
    for name, line in random.Random(section).sample(arguments, min(len(arguments), 6)):
        warm = Project(made.folder, {}, version).workspace
        with warm.files.overlay({made.folder / name: line.string[: line.start()] + line.string[line.end() :]}):
            check_module(warm, made.folder)
        assert check_module(warm, made.folder) == cold, line[0]


@pytest.mark.parametrize("section", [story for story in _stories() if "```json result" in story.values[0]])
def test_fixes_give_the_intended_value_under_terraform(project, section):
    files, version, _, result = _read(section)
    made = project(files, version)
    was_formatted = run_terraform(made.folder, "fmt", "-check", "-recursive").returncode == 0
    fix_module(made.workspace, made.folder, unsafe=True, may_edit=lambda finding, path: True)
    for path, text in made.workspace.files.buffers.items():
        made.write(path, text)
    assert made.findings() == []
    assert json.dumps(applied_outputs(made.folder, version)["result"], sort_keys=True) == json.dumps(
        json.loads(result), sort_keys=True
    )
    assert not was_formatted or run_terraform(made.folder, "fmt", "-check", "-recursive", "-diff").stdout == ""


@pytest.mark.parametrize("section", [story for story in _stories() if _TYPE.search(story.values[0])])
def test_types_are_the_marked_ones(project, section):
    files, version, _, _ = _read(section)
    made = project(files, version)
    for name, text in files.items():
        for mark in _TYPE.finditer(text):
            start = mark.start() + len(mark[2])
            cursor = cursor_at(made.workspace, made.folder / name, start)
            [value] = [
                value
                for node, value in cursor.values.items()
                if (node.start, node.end) == (start, start + len(mark[3]))
            ]
            assert format_type(plain_type(value.type)) == mark[4]
