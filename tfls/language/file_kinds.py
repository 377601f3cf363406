"""Which files Terraform reads, by their names."""

from collections.abc import Iterable

_CONFIGURATION = (".tf", ".tf.json", ".tofu", ".tofu.json")
_VARIABLES = (".tfvars", ".tfvars.json")
_DEFAULT_VARIABLES = ("terraform.tfvars", "terraform.tfvars.json")


def is_configuration(name: str) -> bool:
    return name.endswith(_CONFIGURATION) and not name.startswith((".", "#"))


def is_opentofu_only(name: str) -> bool:
    return is_configuration(name) and name.endswith((".tofu", ".tofu.json"))


def is_tfvars(name: str) -> bool:
    return name.endswith(_VARIABLES) and not name.startswith("#")


def is_override(name: str) -> bool:
    stem = name.removesuffix(".json").rpartition(".")[0]
    return stem == "override" or stem.endswith("_override")


def configuration_among(names: Iterable[str]) -> list[str]:
    """As in OpenTofu, `x.tofu` takes the place of `x.tf`."""
    found = list(filter(is_configuration, names))
    twins = {".tf".join(name.rsplit(".tofu", 1)) for name in found if name.endswith((".tofu", ".tofu.json"))}
    return [name for name in found if name not in twins]


def automatic_tfvars_among(names: list[str]) -> list[str]:
    """In the order that Terraform loads them."""
    automatic = [name for name in names if name.endswith((".auto.tfvars", ".auto.tfvars.json"))]
    return [*(name for name in _DEFAULT_VARIABLES if name in names), *automatic]
