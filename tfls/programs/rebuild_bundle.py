"""Rebuilds the bundled schemas: `python -m tfls.programs.rebuild_bundle [NAME...]`, with `micromamba` and `terraform`.

It installs each release from conda-forge, one at a time. The largest takes 1.3 GB while it runs.
"""

import json
import platform
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tfls.programs.terraform import Runner
from tfls.programs.validation import Plugin, validate
from tfls.schemas.archive import read_archive
from tfls.schemas.block_limits import add_limits, probe_for
from tfls.schemas.bundle import BUNDLE, FOLDER, Bundled, members_of, releases_of
from tfls.schemas.differences import packed_differences
from tfls.schemas.packing import pack
from tfls.schemas.required_parts import add_required_parts, probe_for_parts
from tfls.versions import Program

_NOTICE = """\
# Bundled provider schemas

Each archive holds the names, types and flags that one provider reports through `terraform providers schema -json`, with
the limits on blocks and their required arguments that it enforces in `terraform validate`, and none of its code or
descriptions. An earlier major version is kept as its differences from the next.
`python -m tfls.programs.rebuild_bundle` writes the archives and this page.

| Provider | Version | Licence | Source |
|---|---|---|---|
"""


def main(names: Sequence[str]) -> None:
    """With no names, every provider is rebuilt. Differences rest on the next release, so the newest goes first."""
    page, rows = FOLDER / "README.md", list[str]()
    for newest in BUNDLE:
        if newest.name in names or not names:
            rows += map(_rebuild, reversed(releases_of(newest.source)))
        else:
            rows += (row for row in page.read_text("utf-8").splitlines(True) if row.startswith(f"| {newest.source} "))
    page.write_text(_NOTICE + "".join(rows), "utf-8")


def _rebuild(release: Bundled) -> str:
    package = f"terraform-provider-{release.name}"
    print(package, release.version, file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        prefix, wanted = Path(scratch, "provider"), f"{package}={release.version}"
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", wanted], check=True)
        _write(release, _probed(_plugin(release, prefix)))
        licence = json.loads(next(prefix.glob(f"conda-meta/{package}-*.json")).read_bytes())["license"]
    owner = release.source.partition("/")[0]
    return f"| {release.source} | {release.version} | {licence} | https://github.com/{owner}/{package} |\n"


def _plugin(release: Bundled, prefix: Path) -> Plugin:
    """conda-forge installs every provider under HashiCorp's name, and its older packages have no mirror's layout."""
    plugin = Plugin(f"hashicorp/{release.name}", str(release.version), prefix / "plugins")
    if not plugin.folder.exists():
        system = f"{sys.platform}_{'amd64' if platform.machine() == 'x86_64' else 'arm64'}"
        (place := plugin.folder / "registry.terraform.io" / plugin.source / plugin.version).mkdir(parents=True)
        (prefix / "bin").rename(place / system)
    return plugin


def _probed(plugin: Plugin) -> Any:
    def refusals(files: list[str]) -> list[dict[str, Any]]:
        with Runner().scratch(Program.TERRAFORM, Path.cwd()) as scratch:
            return validate(scratch, {plugin.source.partition("/")[2]: plugin}, files)

    with Runner().scratch(Program.TERRAFORM, Path.cwd()) as scratch:
        scratch.require({plugin.source: plugin.version})
        scratch.initialize(plugin.folder)
        schemas = json.loads(scratch.output("providers", "schema", "-json"))
    (provider,) = schemas["provider_schemas"].values()
    limits, parts = probe_for(provider), probe_for_parts(provider)
    add_limits(provider, refusals(limits))
    add_required_parts(provider, refusals([limits[0], *parts]))
    return schemas


def _write(release: Bundled, schemas: Any) -> None:
    packed = pack(json.dumps(schemas).encode(), with_descriptions=False)
    (members,) = read_archive(packed).values()
    release.path.write_bytes(packed_differences(members_of(release.later), members) if release.later else packed)
    if dict(members_of(release)) != dict(members):
        raise ValueError(f"{release.path} does not read back as it was written")


if __name__ == "__main__":
    main(sys.argv[1:])
