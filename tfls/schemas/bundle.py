"""The providers whose schemas come with tfls."""

import functools
from pathlib import Path
from typing import NamedTuple

from tfls.schemas.archive import ProviderSchemas, read_archive
from tfls.versions import Version

FOLDER = Path(__file__).parent


class Bundled(NamedTuple):
    """A small provider that `is_settled` is held to be complete, and so to have the same names in later versions."""

    source: str
    version: Version
    is_settled: bool = False

    @property
    def name(self) -> str:
        return self.source.partition("/")[2]

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.name}.zip"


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
# Each of these has all the names of a bundled provider, and more.
SUPERSETS = {"hashicorp/google-beta": "hashicorp/google"}

# A module that gives `oci` no source means `hashicorp/oci`, its former address.
_BY_SOURCE = {source: entry for entry in BUNDLE for source in (entry.source, f"hashicorp/{entry.name}")}


def bundled_for(source: str) -> Bundled | None:
    return _BY_SOURCE.get(SUPERSETS.get(source, source))


@functools.cache
def bundled_schemas(entry: Bundled) -> ProviderSchemas:
    (schemas,) = read_archive(entry.path.read_bytes(), is_bundled=True).values()
    return schemas
