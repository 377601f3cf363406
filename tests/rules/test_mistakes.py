"""Mistakes that Terraform refuses, each with its right twin. `«wrong|right»` marks where the two differ.

`;` stands for a line break, and `--- NAME` starts another file. The real Terraform judges those that need no provider.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.tools import run_terraform

_CHOICE = re.compile(r"«(.*?)\|(.*?)»")


def _cases(name):
    rule = None
    for line in (Path(__file__).parent / name).read_text("utf-8").splitlines():
        if line.startswith("## "):
            rule = line[3:]
        elif line:
            yield rule, line


def _files(case, side):
    text = _CHOICE.sub(lambda choice: choice[side], case).replace("; ", "\n")
    text = text.replace("DATA", 'resource "terraform_data"').replace("CHILD", 'module "m" {\nsource = "./m"\n')
    names_and_texts = ["main.tf", *re.split(r" *--- (\S+) ?", text)]
    return {name: f"{text}\n" for name, text in zip(names_and_texts[::2], names_and_texts[1::2], strict=True)}


LANGUAGE = list(_cases("language_mistakes.txt"))
PROVIDERS = list(_cases("provider_mistakes.txt"))


@pytest.mark.parametrize(("rule", "case"), LANGUAGE + PROVIDERS)
def test_the_mistake_is_one_finding_and_its_twin_is_quiet(project, rule, case):
    assert [finding.rule for finding in project(_files(case, 1)).findings()] == [rule]
    assert project(_files(case, 2)).findings() == []


def refusal(made, *options):
    names = [path.name for path in made.folder.rglob("*.*")]
    needs_init = options or len(names) > 1 or re.search("backend|cloud|module", made.read())
    steps = [["init", "-input=false", *options]] * bool(needs_init) + [["validate"]]
    steps += [["plan", "-input=false"]] * bool(
        re.search("moved|removed|import|triggers_replace|a.output|tfvars", made.read() + str(names))
    )
    runs = (run_terraform(made.folder, *step, "-no-color") for step in steps)
    return next((run.stderr for run in runs if run.returncode), None)


def test_terraform_refuses_each_mistake_and_takes_its_twin(project):
    pairs = [[project(_files(case, side)) for side in (1, 2)] for _, case in LANGUAGE]
    with ThreadPoolExecutor() as pool:
        verdicts = pool.map(lambda pair: [refusal(made) for made in pair], pairs)
    assert [
        (case, right) for (_, case), (wrong, right) in zip(LANGUAGE, verdicts, strict=True) if right or not wrong
    ] == []


@pytest.mark.parametrize(("rule", "case"), [row for row in LANGUAGE + PROVIDERS if "--- «" not in row[1]])
def test_an_edit_from_one_to_the_other_ends_as_a_cold_start_does(project, rule, case):
    wrong, right = _files(case, 1), _files(case, 2)
    made = project(wrong)
    cold = made.findings(hints=True, unused=True)
    for files, expected in ((right, []), (wrong, [rule])):
        for name, text in files.items():
            made.workspace.files.set_buffer(made.folder / name, text)
        assert [finding.rule for finding in made.findings()] == expected
    assert made.findings(hints=True, unused=True) == cold
