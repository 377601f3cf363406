from collections.abc import Iterator

from tfls.rule_context.context import RuleContext
from tfls.rule_context.issues import Issue
from tfls.rule_context.rule import Rule
from tfls.rule_context.structure.flaws import listed
from tfls.syntax import tree
from tfls.types import model as types
from tfls.values.describing import describe
from tfls.values.model import ALWAYS
from tfls.workspace.terragrunt.config import Config
from tfls.workspace.terragrunt.output_reads import output_reads_in


def check(context: RuleContext) -> Iterator[Issue]:
    unit, by_dependency = context.unit, dict[str, dict[str, tree.Node]]()
    for layer in unit.layers() if unit else ():
        for read in output_reads_in(layer.document):
            if read.name and not read.is_caught:
                by_dependency.setdefault(read.dependency, {}).setdefault(read.name, read.place)
    for label, reads in by_dependency.items() if unit else ():
        assert unit
        yield from _unmocked(context, unit, label, reads)


def _unmocked(context: RuleContext, unit: Config, label: str, reads: dict[str, tree.Node]) -> Iterator[Issue]:
    """An output that the module lacks too is reported as that."""
    mocks, folder = unit.dependency_setting(label, "mock_outputs"), unit.dependency_folder(label)
    if not mocks or mocks.value.null is ALWAYS or mocks.value.kind in ("dynamic", "union"):
        return
    if mocks.value.kind not in types.KEYED:
        message = f"`mock_outputs` must have an attribute for each output, and this is {describe(mocks.value)}"
        yield Issue(mocks.attribute.value, "warning", message)
        return
    real = context.units.outputs_of(folder) if folder else None
    unmocked = (name for name in reads if name not in mocks.value.attributes and not mocks.value.rest)
    names = [name for name in unmocked if not real or real.length is None or name in real.attributes]
    if names:
        message = f"the mocks of `dependency.{label}` lack {listed(names)}"
        issue = Issue(reads[names[0]], "warning", message, names=names)
        issue.notes.append("until that unit has been applied, Terragrunt has only the mocks to read from")
        issue.related += [(mocks.attribute.key, "the mocks are here"), *((reads[at], "read here") for at in names[1:])]
        yield issue


RULE = Rule(
    name="missing-mock",
    check=check,
    summary="An output of a Terragrunt dependency that is read, and that its `mock_outputs` lack.",
    why="""\
The mocks are there so that `validate` and `plan` work before the dependency is applied, and then they fail. A
dependency with no mocks is not reported.""",
    file="terragrunt.hcl",
    before="""\
dependency "net" {
  config_path  = "./net"
  mock_outputs = { id = "mock" }
}

inputs = { zone = dependency.net.outputs.zone }
""",
    after="""\
dependency "net" {
  config_path  = "./net"
  mock_outputs = { id = "mock", zone = "mock" }
}

inputs = { zone = dependency.net.outputs.zone }
""",
    beside={
        "main.tf": 'variable "zone" {}\n',
        "net/terragrunt.hcl": "",
        "net/main.tf": 'output "zone" {\n  value = "west"\n}\n',
    },
    risk="There is no automatic fix.",
    after_is_by_hand=True,
)
