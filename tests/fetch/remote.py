"""A module registry on loopback, a git repository and a mirror of providers, for the real Terraform and OpenTofu."""

import contextlib
import io
import json
import subprocess
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.tools import TOOLS, need

HOST = "registry.example.test"
PROVIDER = f"{HOST}/acme/dice"
TOKEN = "open-sesame"


def network(variable):
    return {
        "main.tf": f'variable "{variable}" {{\n  type = number\n}}\nvariable "idle" {{\n  default = 1\n}}\n'
        f'output "half" {{\n  value = 10 / var.{variable}\n}}\noutput "own_fault" {{\n  value = tolist([1, "a"])\n}}\n',
        "modules/part/main.tf": 'variable "name" {}\n',
    }


def calling(source, version=None, body="", name="m"):
    pin = f'  version = "{version}"\n' if version else ""
    return f'module "{name}" {{\n  source = "{source}"\n{pin}  {body}\n}}\n'


def requiring(version, source=PROVIDER):
    entry = f'random = {{ source = "{source}", version = "{version}" }}'
    return f"terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n"


class Remote:
    """The namespace `private` wants a token. A download of `broken` breaks off, and one of `slow` waits for `go`."""

    def __init__(self, folder):
        self.folder, self.requests = folder, []
        self.is_waiting, self.go = threading.Event(), threading.Event()
        plain = {"1.0.0": network("size")}
        self.modules = {
            "acme/network": {"1.0.0": network("size"), "2.0.0": network("width")},
            **dict.fromkeys(("private/network", "acme/broken", "acme/slow"), plain),
        }
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.remote, self.url = self, f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        (folder / "mirror").mkdir(parents=True)
        self.settings = folder / "terraformrc"
        self.settings.write_text(
            f'disable_checkpoint = true\nhost "{HOST}" {{\n  services = {{ "modules.v1" = "{self.url}/" }}\n}}\n'
            f'provider_installation {{\n  filesystem_mirror {{\n    path = "{folder / "mirror"}"\n  }}\n}}\n'
        )

    def close(self):
        self.go.set()
        self._server.shutdown()
        self._server.server_close()

    def log_in(self):
        self.settings.write_text(f'{self.settings.read_text()}credentials "{HOST}" {{\n  token = "{TOKEN}"\n}}\n')

    def downloads(self):
        return [path for path in self.requests if path.endswith(".tar.gz")]

    def commit(self, files):
        """Gives the source of the repository's branch."""
        repository = self.folder / "repository"
        repository.mkdir(exist_ok=True)
        for name, text in files.items():
            (repository / name).write_text(text)
        git = ["git", "-C", repository, "-c", "user.name=a", "-c", "user.email=a@example.test"]
        for arguments in (["-c", "init.defaultBranch=main", "init", "-q"], ["add", "."], ["commit", "-qm", "Change"]):
            subprocess.run([*git, *arguments], check=True)
        return f"git::{repository.as_uri()}?ref=main"

    def release_provider(self, version):
        """The provider `random` under a name that tfls does not bundle, as an archive. Gives its path."""
        plugin = next((TOOLS / "random").glob("plugins/*/*/*/*/*/terraform-provider-*"), None)
        need(plugin, "the provider random")
        archive = self.folder / "mirror" / PROVIDER / f"terraform-provider-dice_{version}_{plugin.parent.name}.zip"
        archive.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(archive, "w") as packed:
            packed.write(plugin, f"terraform-provider-dice_v{version}")
        return archive


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        remote = self.server.remote
        remote.requests.append(self.path)
        namespace, name, _, version, *rest = self.path.partition("?")[0].strip("/").split("/")
        versions = remote.modules.get(f"{namespace}/{name}")
        if rest == ["package.tar.gz"]:
            self._download(name, _packed(versions[version]))
        elif namespace == "private" and self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.send_error(401)
        elif not versions:
            self.send_error(404)
        elif version == "versions":
            self._answer(json.dumps({"modules": [{"versions": [{"version": one} for one in versions]}]}).encode())
        else:
            self._answer(b"{}", {"X-Terraform-Get": f"{remote.url}/{namespace}/{name}/any/{version}/package.tar.gz"})

    def _download(self, name, content):
        if name == "slow":
            self.server.remote.is_waiting.set()
            self.server.remote.go.wait()
        self._answer(content[: len(content) // 2] if name == "broken" else content, {"Content-Length": len(content)})

    def _answer(self, body, headers=None):
        with contextlib.suppress(ConnectionError):
            self.send_response(200)
            for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _packed(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()
