"""The providers whose schemas come with tfls."""

import functools
from pathlib import Path
from typing import NamedTuple

from tfls.schemas.archive import Members, ProviderSchemas, read_archive
from tfls.schemas.differences import Between, Earlier
from tfls.versions import Version

FOLDER = Path(__file__).parent


class Bundled(NamedTuple):
    """A small provider that `is_settled` is held to be complete, and so to have the same names in later versions.

    A release that `is_last` ended its major version.
    """

    source: str
    version: Version
    is_settled: bool = False
    is_last: bool = False

    @property
    def name(self) -> str:
        return self.source.partition("/")[2]

    @property
    def path(self) -> Path:
        return FOLDER / (f"{self.name}-{self.version.major}.json.gz" if self.later else f"{self.name}.zip")

    @property
    def later(self) -> "Bundled | None":
        """The release of the next major version."""
        return next((release for release in releases_of(self.source) if release.version > self.version), None)


BUNDLE = [
    Bundled("hashicorp/archive", Version(2, 8, 0), is_settled=True),
    Bundled("hashicorp/aws", Version(6, 46, 0)),
    Bundled("hashicorp/azuread", Version(3, 8, 0)),
    Bundled("hashicorp/azurerm", Version(4, 74, 0)),
    Bundled("hashicorp/cloudinit", Version(2, 4, 0), is_settled=True),
    Bundled("hashicorp/consul", Version(2, 23, 0)),
    Bundled("hashicorp/dns", Version(3, 5, 0)),
    Bundled("kreuzwerker/docker", Version(4, 2, 0)),
    Bundled("hashicorp/external", Version(2, 4, 0), is_settled=True),
    Bundled("hashicorp/google", Version(7, 33, 0)),
    Bundled("grafana/grafana", Version(4, 29, 0)),
    Bundled("hashicorp/helm", Version(3, 1, 2)),
    Bundled("hashicorp/http", Version(3, 6, 0), is_settled=True),
    Bundled("keycloak/keycloak", Version(5, 7, 0)),
    Bundled("hashicorp/kubernetes", Version(3, 1, 0)),
    Bundled("hashicorp/local", Version(2, 9, 0), is_settled=True),
    Bundled("hashicorp/null", Version(3, 3, 0), is_settled=True),
    Bundled("oracle/oci", Version(8, 3, 0)),
    Bundled("hashicorp/random", Version(3, 9, 0), is_settled=True),
    Bundled("hashicorp/time", Version(0, 14, 0), is_settled=True),
    Bundled("hashicorp/tls", Version(4, 3, 0), is_settled=True),
    Bundled("hashicorp/vault", Version(5, 9, 0)),
]
# Of each earlier major version, the last release that conda-forge has.
EARLIER = [
    Bundled("hashicorp/aws", Version(3, 74, 1)),
    Bundled("hashicorp/aws", Version(4, 67, 0), is_last=True),
    Bundled("hashicorp/aws", Version(5, 100, 0), is_last=True),
    Bundled("hashicorp/azurerm", Version(2, 99, 0), is_last=True),
    Bundled("hashicorp/azurerm", Version(3, 62, 1)),
    Bundled("hashicorp/google", Version(4, 84, 0)),
    Bundled("hashicorp/google", Version(5, 42, 0)),
    Bundled("hashicorp/google", Version(6, 49, 2)),
    Bundled("hashicorp/helm", Version(2, 17, 0), is_last=True),
    Bundled("hashicorp/kubernetes", Version(2, 38, 0), is_last=True),
]
# Each of these has all the names of a bundled provider, and more.
SUPERSETS = {"hashicorp/google-beta": "hashicorp/google"}

# A module that gives `oci` no source means `hashicorp/oci`, its former address.
_BY_SOURCE = {source: entry for entry in BUNDLE for source in (entry.source, f"hashicorp/{entry.name}")}


def bundled_for(source: str) -> Bundled | None:
    return _BY_SOURCE.get(SUPERSETS.get(source, source))


@functools.lru_cache(maxsize=256)
def releases_of(source: str) -> tuple[Bundled, ...]:
    """One for each major version, the oldest first."""
    newest = bundled_for(source)
    return (*(release for release in EARLIER if release.source == newest.source), newest) if newest else ()


@functools.cache
def bundled_schemas(release: Bundled) -> ProviderSchemas:
    return ProviderSchemas(members_of(release), is_bundled=True)


@functools.cache
def schemas_after(release: Bundled) -> ProviderSchemas:
    """For a newer release of the same major version, which has some of the names of the next one."""
    if not release.later or release.is_last:
        return bundled_schemas(release)
    return ProviderSchemas(Between(members_of(release), members_of(release.later)), is_bundled=True)


@functools.cache
def members_of(release: Bundled) -> Members:
    if release.later:
        return Earlier(members_of(release.later), release.path)
    (members,) = read_archive(release.path.read_bytes()).values()
    return members
