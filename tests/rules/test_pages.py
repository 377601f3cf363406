"""The examples on the rules' pages run, and the generated pages are current."""

import pytest

from docs.generate import generated_pages
from tests.tools import ROOT
from tfls.checking.bulk_fixing import fix_module
from tfls.checking.catalog import RULES

# The other's example runs in `tests/fetch/test_validation.py`.
OFFLINE = {name: rule for name, rule in RULES.items() if not rule.needs_providers}
each_rule = pytest.mark.parametrize("rule", OFFLINE.values(), ids=list(OFFLINE))


@each_rule
def test_before_has_the_finding_and_after_has_none(project, rule):
    before = project({**rule.beside, rule.file: rule.before}, rule.version)
    shown = {"hints": rule.name in ("unused-declaration", "unused-ignore"), "unused": "unused" in rule.name}
    assert [finding.rule for finding in before.findings(**shown)] == [rule.name]
    assert project({**rule.beside, rule.file: rule.after}, rule.version).findings(**shown) == []


@each_rule
def test_the_fix_turns_before_into_after(project, rule):
    made = project({**rule.beside, rule.file: rule.before}, rule.version)
    fix_module(made.workspace, made.folder, unsafe=True, may_edit=lambda finding, path: True)
    assert made.workspace.files.read(made.folder / rule.file) == (rule.before if rule.after_is_by_hand else rule.after)


def test_generated_pages_are_current():
    """`python -m docs.generate` writes them again."""
    pages = generated_pages()
    assert {path: path.read_text("utf-8") for path in pages} == pages
    assert set((ROOT / "docs/rules").iterdir()) <= set(pages)
