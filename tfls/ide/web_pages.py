"""Where providers, modules and functions are documented. tfls only links there, and fetches nothing."""

import re
from urllib.parse import quote

from tfls.inference.modules.module import Module
from tfls.language.providers import requirements_in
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


def of_type(module: Module, mode: str, type_: str, provider: str) -> str | None:
    """The page of a resource type, a data source or a function, by the local name of its provider."""
    if provider == "terraform":
        return _BUILT_IN.get(type_)
    page, name = (
        of_provider(provider_source(module, provider)),
        type_ if mode == "function" else type_.partition("_")[2],
    )
    return page and f"{page}/{_SECTIONS[mode]}/{quote(name or type_, safe='')}"


def of_function(module: Module, name: str) -> str | None:
    match name.split("::"):
        case ["provider", provider, function] if provider != "terraform":
            return of_type(module, "function", function, provider)
        case [_] if module.environment.versions.program is Program.OPENTOFU:
            home = "https://opentofu.org/docs"
        case _:
            home = "https://developer.hashicorp.com/terraform"
    page = "index_function" if name == "index" else name.removeprefix("provider::").replace("::", "-")
    return f"{home}/language/functions/{page}"


def provider_source(module: Module, name: str) -> str:
    """What `required_providers` says of a provider's local name, or else that name."""
    requirement = requirements_in(module.sources.documents).get(name)
    return (requirement and requirement.source) or name
