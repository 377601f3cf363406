"""Meaning never depends on spelling."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.guards.generator import VARIABLES, conditions, declarations, modules
from tests.projects import Project

_OWN_NAMES = [*VARIABLES, "size", "backup", "days", "label", "guard", "read", "copies", "kept", "pool", "reader", "both", "zoned", "named"]  # fmt: skip
# Names that hold a word which a search of the text would take for a test or a heuristic.
_TRAPS = ["annulled", "can_", "retry", "contains_", "border", "hashtags", "nullable_", "varx", "lengthy", "for_"]
_RESULTS = st.sampled_from(
    ["[]", "{}", "null", "1", '"a"', "var.zones", "compact(var.zones)", "var.zones[0]", "var.disk.keys", "var.disk.size", "var.tags", "var.disk",
     "try(var.disk.size, 3)", "upper(var.name)", "var.ports", "var.ports[*]", 'lookup(var.tags, "team", 1)', "merge(var.tags, var.disk.backup)"]
)  # fmt: skip


def _answers(tmp_path_factory, text, left_out=""):
    made = Project(tmp_path_factory.mktemp("module"), text)
    declared = made.workspace.module(made.folder).graph.declared
    findings = [
        (found.rule, found.severity, found.example and found.example.variables) for found in made.findings(hints=True)
    ]
    return sorted(findings, key=str), {
        address: made.type_of(address)
        for address in declared
        if address != left_out and "terraform_data" not in address
    }


def _words_in(answers):
    return sorted(re.findall(r"\w+", str(answers)))


@settings(max_examples=40)
@given(module=st.sampled_from(modules(400, seed=2)), trap=st.sampled_from(_TRAPS))
def test_renaming_every_name_changes_no_type_and_no_finding(tmp_path_factory, module, trap):
    renamed = re.sub(rf"\b(?:{'|'.join(_OWN_NAMES)})\b", lambda name: f"{trap}{name[0]}", module.text)
    assert renamed != module.text
    after = str(_answers(tmp_path_factory, renamed)).replace(trap, "")
    assert _words_in(after) == _words_in(_answers(tmp_path_factory, module.text))


@settings(max_examples=80)
@given(condition=st.sampled_from(conditions()), then=_RESULTS, otherwise=_RESULTS)
def test_moving_a_condition_into_a_local_changes_no_type_and_no_finding(tmp_path_factory, condition, then, otherwise):
    def answers(test, local):
        text = f'locals {{ guard = {local} }}\noutput "o" {{ value = {test} ? {then} : {otherwise} }}\n{declarations(VARIABLES)}'
        return _answers(tmp_path_factory, text, left_out="local.guard")

    assert answers("local.guard", condition) == answers(f"({condition})", "true")
