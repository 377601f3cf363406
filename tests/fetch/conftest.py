import os

import pytest

from tests.cli.conftest import tfls  # noqa: F401
from tests.fetch.remote import Remote
from tests.server.conftest import start  # noqa: F401
from tests.tools import terraform, tool


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """Terraform is on PATH, with an empty cache, and finds nothing but what this has."""
    made = Remote(tmp_path / "remote")
    for name in [name for name in os.environ if name.startswith("TF_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(made.settings))
    monkeypatch.setenv("TFLS_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{terraform().parent}{os.pathsep}{os.environ['PATH']}")
    yield made
    made.close()


@pytest.fixture(params=["terraform", "tofu"])
def program(request):
    return f"--program={terraform() if request.param == 'terraform' else tool('opentofu', 'tofu')}"
