"""Which files Terraform reads, by their names."""

import re
from collections.abc import Iterable

from tfls.language import terragrunt
from tfls.language.blocks import CONFIGURATION
from tfls.language.model import BlockKind
from tfls.language.name_heuristics import is_sample_file
from tfls.language.queries import QUERY_FILE
from tfls.language.testing import MOCK_FILE, TEST_FILE
from tfls.versions import Program

_CONFIGURATION = (".tf", ".tf.json", ".tofu", ".tofu.json")
_TESTS = (".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json")
_MOCKS = (".tfmock.hcl", ".tfmock.json")
_VARIABLES = (".tfvars", ".tfvars.json")
_TEMPLATE_ENDINGS = ("tftpl", "tpl", "tmpl", "template", "j2", "jinja", "jinja2", "erb", "ejs", "in", "mustache", "hbs")
_MADE_FROM = re.compile(r"(.+\.tf(?:\.json)?)[._-](?!json$|bak|old|orig|dis|off|back|sw|ignore|txt|md)[a-z][a-z\d]*")
_DEFAULT_VARIABLES = ("terraform.tfvars", "terraform.tfvars.json")


def is_configuration(name: str) -> bool:
    return name.endswith(_CONFIGURATION) and not name.startswith(".")


def is_opentofu_only(name: str) -> bool:
    return is_configuration(name) and name.endswith((".tofu", ".tofu.json"))


def is_tfvars(name: str) -> bool:
    return name.endswith(_VARIABLES)


def is_test(name: str) -> bool:
    return name.endswith((*_TESTS, *_MOCKS)) and not name.startswith(".")


def is_query(name: str) -> bool:
    return name.endswith((".tfquery.hcl", ".tfquery.json")) and not name.startswith(".")


def may_be_for_terragrunt(name: str) -> bool:
    """What a unit includes or reads may have any name."""
    return name.endswith(".hcl") and not name.startswith(".") and not is_test(name) and not is_query(name)


def model_of(name: str) -> BlockKind | None:
    """What a file may hold. None for a tfvars file, which has no blocks."""
    if name.endswith(_VARIABLES):
        return None
    if is_query(name):
        return QUERY_FILE
    if may_be_for_terragrunt(name):
        return terragrunt.STACK if name == terragrunt.STACK_FILE else terragrunt.CONFIGURATION
    return TEST_FILE if name.endswith(_TESTS) else MOCK_FILE if name.endswith(_MOCKS) else CONFIGURATION


def is_override(name: str) -> bool:
    stem = name.removesuffix(".json").rpartition(".")[0]
    return stem == "override" or stem.endswith("_override")


def terraform_twin(name: str) -> str:
    return ".tf".join(name.rsplit(".tofu", 1))


def configuration_among(names: Iterable[str], program: Program = Program.OPENTOFU) -> list[str]:
    """Of `x.tofu` and `x.tf`, each program reads its own."""
    found = list(filter(is_configuration, names))
    twins = {name: terraform_twin(name) for name in found if is_opentofu_only(name)}
    skipped = twins.values() if program is Program.OPENTOFU else [name for name in twins if twins[name] in found]
    return [name for name in found if name not in skipped]


def named_tfvars_among(names: list[str]) -> list[str]:
    """Those that may be given with `-var-file`. An editor's lock file is none, nor is a sample to be filled in."""
    others = (name for name in names if is_tfvars(name) and not name.startswith(".") and not is_sample_file(name))
    automatic = set(automatic_tfvars_among(names))
    return [name for name in others if name not in automatic]


def file_made_from(name: str) -> str | None:
    """`main.tf` for `main.tf.j2` or `main.tf.example`. A file that is switched off or kept as a backup makes none."""
    found = _MADE_FROM.fullmatch(name)
    return found[1] if found else None


def may_be_a_template(name: str) -> bool:
    return bool(file_made_from(name)) or name.rpartition(".")[2] in _TEMPLATE_ENDINGS


def tests_among(names: Iterable[str]) -> list[str]:
    """As in OpenTofu, `x.tofutest.hcl` takes the place of `x.tftest.hcl`."""
    found = list(filter(is_test, names))
    twins = {name.replace(".tofutest.", ".tftest.") for name in found if ".tofutest." in name}
    return [name for name in found if name not in twins]


def automatic_tfvars_among(names: list[str]) -> list[str]:
    """In the order that Terraform loads them."""
    automatic = [name for name in names if name.endswith((".auto.tfvars", ".auto.tfvars.json"))]
    return [*(name for name in _DEFAULT_VARIABLES if name in names), *automatic]


def is_terraform(name: str) -> bool:
    return is_configuration(name) or is_tfvars(name) or is_test(name) or is_query(name)
