"""The built wheel, in a fresh environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import venv
from types import SimpleNamespace

import pytest

from tests.cli.repositories import committed
from tests.tools import ROOT

MODULE = 'resource "aws_vpc" "main" {}\nlocals {\n  same = aws_vpc.main.tags == {}\n}\n'


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder of the new environment, and a function that starts its `tfls` in a module."""
    home = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", home, ROOT], check=True, capture_output=True)
    venv.create(home / "venv", with_pip=True)
    scripts = home / "venv" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([scripts / "python", "-m", "pip", "install", *home.glob("*.whl")], check=True, capture_output=True)
    (home / "module").mkdir()
    (home / "module/main.tf").write_text(MODULE)
    environment = {**os.environ, "XDG_CACHE_HOME": str(home / "cache"), "TFLS_CACHE_DIR": "", "PYTHONPATH": ""}

    def start(*arguments):
        command = [shutil.which("tfls", path=scripts), *arguments]
        return subprocess.Popen(
            command, cwd=home / "module", env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    return home, start


def test_check_works_with_the_bundled_schemas_and_writes_only_to_the_cache(installed):
    home, start = installed
    before = set((home / "venv").rglob("*"))
    assert [found["rule"] for found in json.loads(start("check", "--format", "json").communicate()[0])] == [
        "impossible-comparison"
    ]
    assert set((home / "venv").rglob("*")) == before
    assert sys.platform != "linux" or list((home / "cache/tfls/grammar").iterdir())


def test_plan_and_diff_work(installed):
    home, start = installed
    committed(SimpleNamespace(folder=home / "module"))
    assert b"# aws_vpc.main will be created" in start("plan").communicate()[0]
    (home / "module/more.tf").write_text('resource "aws_vpc" "other" {}\n')
    assert b"+ aws_vpc.other will be created" in start("diff").communicate()[0]


def test_serve_answers_a_hover(installed):
    home, start = installed
    document = {"uri": (home / "module/main.tf").as_uri()}
    opened = {**document, "languageId": "terraform", "version": 1, "text": MODULE}
    messages = [
        {"id": 1, "method": "initialize", "params": {"processId": None, "capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": opened}},
        {
            "id": 2,
            "method": "textDocument/hover",
            "params": {"textDocument": document, "position": {"line": 2, "character": 24}},
        },
    ]
    with start("serve", "--stdio") as server:
        for message in messages:
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        answer = {}
        while answer.get("id") != 2:
            headers = dict(line.split(b":") for line in iter(lambda: server.stdout.readline().strip(), b""))
            answer = json.loads(server.stdout.read(int(headers[b"Content-Length"])))
        server.kill()
    assert "map(string)" in json.dumps(answer["result"])
