import pytest

from tests.ide.marked import marked
from tfls.ide.signature_help import signature_help


def shown(project, files):
    """The label, with the active parameter between `«` and `»`."""
    signature = signature_help(*marked(project, files)[1])
    if not signature or signature.active is None:
        return signature and signature.label
    label, (start, end) = signature.label, signature.parameters[signature.active]
    return f"{label[:start]}«{label[start:end]}»{label[end:]}"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("upper(‸", "upper(«str: string») -> string"),
        ("core::upper(‸)", "upper(«str: string») -> string"),
        ("upper(1, ‸)", "upper(str: string) -> string"),
        ('split(",", ‸', "split(separator: string, «str: string») -> list(string)"),
        ('lookup({ a = 1, b = [2, 3] }, upper("a"), ‸)', "lookup(map: any, key: string, «[default: any]») -> any"),
        ("max(1,\n    2, # (\n    (‸", "max(«numbers...: number») -> number"),
        ('"${length([for k, v in {} : ‸', "length(«value: any») -> number"),
        ("provider::aws::trim_iam_role_path(‸", "trim_iam_role_path(«arn: string») -> string"),
        ('upper("a")‸', None),
        ('"upper(‸"', None),
        ("1 # upper(‸", None),
        ("nonesuch(‸", None),
    ],
)
def test_signature(project, expression, expected):
    assert shown(project, f"locals {{\n  a = {expression}\n}}\n") == expected


def test_in_json(project):
    files = {"main.tf.json": r'{"locals": {"a": "${trim(\"a,\", ‸"}}'}
    assert shown(project, files) == "trim(str: string, «cutset: string») -> string"


def test_a_type_constraint_is_not_the_function_of_the_same_name(project):
    assert shown(project, 'variable "v" {\n  type = list(‸)\n}\n') == "list(«element_type»)"
