"""Provider source addresses, such as `hashicorp/aws`."""

BUILT_IN_SOURCE = "terraform.io/builtin/terraform"

_PUBLIC_REGISTRIES = ("registry.terraform.io/", "registry.opentofu.org/")


def normal_source(address: str) -> str:
    """One spelling for each provider. Both public registries are taken to hold the same ones."""
    address = address.lower()
    address = next((address.removeprefix(host) for host in _PUBLIC_REGISTRIES if address.startswith(host)), address)
    return address if "/" in address else implied_source(address)


def implied_source(local_name: str) -> str:
    """The provider that a name stands for where `required_providers` gives it no source."""
    return BUILT_IN_SOURCE if local_name == "terraform" else f"hashicorp/{local_name}"
