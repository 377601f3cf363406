"""Puts blocks to providers, in as few runs of `validate` as their versions allow."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tfls.programs.terraform import ProgramError, Runner
from tfls.programs.validation import Plugin, validate
from tfls.validating.writing import DECLARATIONS
from tfls.versions import Program

# A check that opens a file does not find it from the scratch folder.
_SIGNS_OF_A_MISSING_FILE = ("no such file or directory", "cannot find the file", "cannot find the path")


class Question(NamedTuple):
    """A block with no name. Equal instances of any modules and environments are one question."""

    plugin: Plugin
    kind: str
    type: str
    body: tuple[str, ...]


class Answer(NamedTuple):
    """`line` counts in the question's body, and is None for the block as a whole."""

    line: int | None
    summary: str
    detail: str


def in_runs(questions: Iterable[Question]) -> list[list[Question]]:
    """A configuration has one version of each provider."""
    versions: dict[str, dict[Plugin, int]] = {}
    runs: dict[int, list[Question]] = {}
    for question in questions:
        seen = versions.setdefault(question.plugin.source, {})
        runs.setdefault(seen.setdefault(question.plugin, len(seen)), []).append(question)
    return list(runs.values())


def answers_to(questions: Sequence[Question], program: Program, home: Path) -> dict[Question, list[Answer]]:
    """For the questions of one run that are refused. Raises `ProgramError`."""
    names = {plugin: f"p{number}" for number, plugin in enumerate(dict.fromkeys(one.plugin for one in questions))}
    files = {f"{number}.tf": question for number, question in enumerate(questions)}
    texts = (_text(question, names[question.plugin], number) for number, question in enumerate(questions))
    with Runner().scratch(program, home) as scratch:
        diagnostics = validate(scratch, {name: plugin for plugin, name in names.items()}, [*texts, DECLARATIONS])
    answers: dict[Question, list[Answer]] = {}
    for diagnostic in (one for one in diagnostics if one.get("severity") == "error"):
        question, answer = _read(diagnostic, files)
        if not _mentions(answer, _SIGNS_OF_A_MISSING_FILE):
            answers.setdefault(question, []).append(answer)
    return answers


def _text(question: Question, provider: str, number: int) -> str:
    head = f'{question.kind} "{question.type}" "b{number}" {{'
    return "\n".join([head, *question.body, f"provider = {provider}", "}", ""])


def _read(diagnostic: dict[str, Any], files: dict[str, Question]) -> tuple[Question, Answer]:
    """One that is about no block, or that stops all of Terraform, means that nothing was judged."""
    summary, detail = (" ".join(str(diagnostic.get(part, "")).split()) for part in ("summary", "detail"))
    match diagnostic:
        case {"range": {"filename": str(name), "start": {"line": int(line)}}} if name in files:
            answer = Answer(line - 2 if 0 <= line - 2 < len(files[name].body) else None, summary, detail)
            if not summary.startswith(("Plugin did not respond", "Plugin error", "Request cancelled")):
                return files[name], answer
    raise ProgramError(f"{summary}: {detail}".removesuffix(": "))


def _mentions(answer: Answer, signs: Collection[str]) -> bool:
    return any(sign in answer.summary or sign in answer.detail for sign in signs)
