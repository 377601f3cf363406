"""Rebuilds the bundled schemas: `python -m tfls.schemas.rebuild`, with `micromamba` and `terraform` on PATH.

It installs each provider from conda-forge, one at a time. The largest takes 1.3 GB while it runs.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tfls.schemas.archive import BUNDLED, pack
from tfls.schemas.command import provider_schemas

_PROVIDERS = {
    "aws": "6.46.0",
    "azurerm": "4.74.0",
    "google": "7.33.0",
    "kubernetes": "3.1.0",
    "local": "2.9.0",
    "null": "3.3.0",
    "random": "3.9.0",
    "tls": "4.3.0",
}
_NOTICE = """\
# Bundled provider schemas

Each archive holds the attribute names and types that one provider reports through `terraform providers schema -json`,
and none of its code or descriptions. `python -m tfls.schemas.rebuild` writes the archives and this page.

| Provider | Version | Licence | Source |
|---|---|---|---|
"""


def main() -> None:
    rows = [_rebuild(name, version) for name, version in _PROVIDERS.items()]
    (BUNDLED / "README.md").write_text(_NOTICE + "".join(rows), "utf-8")


def _rebuild(name: str, version: str) -> str:
    package = f"terraform-provider-{name}"
    print(package, version, file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "provider")
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", f"{package}={version}"], check=True
        )
        (BUNDLED / f"{name}.zip").write_bytes(
            pack(provider_schemas("terraform", [f"hashicorp/{name}"], prefix / "plugins"))
        )
        licence = json.loads(next(prefix.glob(f"conda-meta/{package}-*.json")).read_bytes())["license"]
    return f"| hashicorp/{name} | {version} | {licence} | https://github.com/hashicorp/{package} |\n"


if __name__ == "__main__":
    main()
