"""Rebuilds the bundled schemas: `python -m tfls.schemas.rebuild`, with `micromamba` and `terraform` on PATH.

It installs each provider from conda-forge, one at a time. The largest takes 1.3 GB while it runs.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tfls.schemas.block_limits import add_limits, probe_for
from tfls.schemas.bundle import BUNDLE, FOLDER, Bundled
from tfls.schemas.command import provider_schemas, validation
from tfls.schemas.packing import pack
from tfls.schemas.required_parts import add_required_parts, probe_for_parts

_NOTICE = """\
# Bundled provider schemas

Each archive holds the names, types and flags that one provider reports through `terraform providers schema -json`, with
the limits on blocks and their required arguments that it enforces in `terraform validate`, and none of its code or
descriptions.
`python -m tfls.schemas.rebuild` writes the archives and this page.

| Provider | Version | Licence | Source |
|---|---|---|---|
"""


def main() -> None:
    rows = list(map(_rebuild, BUNDLE))
    (FOLDER / "README.md").write_text(_NOTICE + "".join(rows), "utf-8")


def _rebuild(entry: Bundled) -> str:
    package = f"terraform-provider-{entry.name}"
    print(package, entry.version, file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "provider")
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", f"{package}={entry.version}"], check=True
        )
        # conda-forge installs every provider under HashiCorp's name.
        source, plugins = f"hashicorp/{entry.name}", prefix / "plugins"
        schemas = json.loads(provider_schemas("terraform", [source], plugins))
        (provider,) = schemas["provider_schemas"].values()
        limits, parts = probe_for(provider), probe_for_parts(provider)
        add_limits(provider, json.loads(validation("terraform", source, plugins, limits))["diagnostics"])
        refusals = json.loads(validation("terraform", source, plugins, [limits[0], *parts]))["diagnostics"]
        add_required_parts(provider, refusals)
        entry.path.write_bytes(pack(json.dumps(schemas).encode(), with_descriptions=False))
        licence = json.loads(next(prefix.glob(f"conda-meta/{package}-*.json")).read_bytes())["license"]
    owner = entry.source.partition("/")[0]
    return f"| {entry.source} | {entry.version} | {licence} | https://github.com/{owner}/{package} |\n"


if __name__ == "__main__":
    main()
