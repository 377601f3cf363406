"""The function table says what the programs themselves declare."""

import json

import pytest

from tests.differential.oracle import Program
from tfls.inference.functions.table import FUNCTIONS
from tfls.types.encoding import constraint_from_json
from tfls.types.model import ANY


def declared(name, folder):
    signatures = json.loads(Program(name).run(folder, "metadata", "functions", "-json").stdout)["function_signatures"]
    return {name.removeprefix("core::"): signature for name, signature in signatures.items()}


def differences(function, signature):
    """The table may be more exact than a declared `dynamic`, and may name what a variadic parameter stands for."""
    fixed, variadic = signature.get("parameters", []), signature.get("variadic_parameter")
    if len(fixed) > 0 and function.accepts(len(fixed) - 1):
        yield "it needs more arguments"
    if not variadic and (function.accepts(len(fixed) + 1) or not function.accepts(len(fixed))):
        yield f"it takes {len(fixed)} arguments"
    for position, real in enumerate([*fixed, variadic] if variadic else fixed):
        ours = function.parameter_at(position)
        if constraint_from_json(real["type"]) not in (ANY, ours.type):
            yield f"`{ours.name}` is {real['type']}"
        if real.get("is_nullable", False) != ours.is_nullable:
            yield f"`{ours.name}` differs in taking null"
    if constraint_from_json(signature["return_type"]) not in (ANY, function.result):
        yield f"it returns {signature['return_type']}"


@pytest.mark.parametrize("program", ["terraform-1.15.5", "opentofu"])
def test_every_declared_signature_is_in_the_table(program, tmp_path):
    signatures = declared(program, tmp_path)
    assert signatures.keys() - FUNCTIONS.keys() == set()
    found = {name: list(differences(FUNCTIONS[name], signature)) for name, signature in signatures.items()}
    assert {name: said for name, said in found.items() if said} == {}


def test_the_table_invents_no_function(tmp_path):
    known = declared("terraform-1.15.5", tmp_path) | declared("opentofu", tmp_path)
    assert {name for name in FUNCTIONS if "::" not in name} - known.keys() == {"list", "map"}
