"""Where providers, modules and functions are documented. tfls only links there, and fetches nothing."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from tfls.inference.modules.module import Module
from tfls.syntax import tree
from tfls.versions import Program

_REGISTRY = "https://registry.terraform.io"
_HOST = r"(?:registry\.(?:terraform\.io|opentofu\.org)/)?"
_PROVIDER = re.compile(rf"{_HOST}(?:([\w-]+)/)?([\w-]+)", re.ASCII)
_MODULE = re.compile(rf"{_HOST}([\w-]+/[\w-]+/[a-z0-9]+)(?://(?:modules/([\w-]+)|.*))?", re.ASCII)
_EXACT_VERSION = re.compile(r"\s*=?\s*v?(\d+\.\d+\.\d+)\s*", re.ASCII)
_REPOSITORY = re.compile(
    r"(?:git::)?(?:https://|ssh://git@|git@)?(github\.com|gitlab\.com)[/:]([\w.-]+/[\w.-]+?)(?:\.git)?"
    r"(?://([\w./-]*))?(?:\?(?:.*&)?ref=([\w./-]+).*)?",
    re.ASCII,
)
_SECTIONS = {
    "resource": "resources",
    "data": "data-sources",
    "ephemeral": "ephemeral-resources",
    "action": "actions",
    "function": "functions",
}
_BUILT_IN = {
    "terraform_data": "https://developer.hashicorp.com/terraform/language/resources/terraform-data",
    "terraform_remote_state": "https://developer.hashicorp.com/terraform/language/state/remote-state-data",
}


def of_module(source: str, version: str | None) -> str | None:
    if found := _MODULE.fullmatch(source):
        exact = _EXACT_VERSION.fullmatch(version or "")
        page = f"{_REGISTRY}/modules/{found[1]}/{exact[1] if exact else 'latest'}"
        return f"{page}/submodules/{found[2]}" if found[2] else page
    if found := _REPOSITORY.fullmatch(source):
        host, repository, folder, ref = found.groups()
        below = f"/tree/{ref or 'HEAD'}/{folder or ''}".rstrip("/") if ref or folder else ""
        return f"https://{host}/{repository}{below}"
    return None


def of_provider(source: str) -> str | None:
    """None for a provider in a private registry."""
    found = _PROVIDER.fullmatch(source)
    return f"{_REGISTRY}/providers/{found[1] or 'hashicorp'}/{found[2]}/latest/docs" if found else None


def of_type(module: Module, mode: str, type_: str) -> str | None:
    """The page of a resource type or a data source."""
    provider, _, name = type_.partition("_")
    if provider == "terraform":
        return _BUILT_IN.get(type_)
    page = of_provider(provider_source(module, provider))
    return page and f"{page}/{_SECTIONS[mode]}/{quote(name or provider, safe='')}"


def of_function(name: str, program: Program) -> str:
    if program is Program.OPENTOFU:
        return f"https://opentofu.org/docs/language/functions/{name}/"
    page = "index_function" if name == "index" else name.removeprefix("provider::").replace("::", "-")
    return f"https://developer.hashicorp.com/terraform/language/functions/{page}"


def provider_source(module: Module, name: str) -> str:
    """What `required_providers` says of a provider's local name, or else that name."""
    requirements = (one for document in module.sources.documents for one in provider_requirements(document.items))
    return next((tree.string_of(source_in(one)) for one in requirements if one.name == name), None) or name


def provider_requirements(items: Sequence[tree.Item]) -> Iterator[tree.Attribute]:
    for settings in tree.blocks_named(items, "terraform"):
        for block in tree.blocks_named(settings.items, "required_providers"):
            yield from (item for item in block.items if isinstance(item, tree.Attribute))


def source_in(requirement: tree.Attribute) -> tree.Node | None:
    entries = requirement.value.entries if isinstance(requirement.value, tree.ObjectOf) else ()
    return next((entry.value for entry in entries if tree.string_of(entry.key) == "source"), None)
