import json
from typing import NamedTuple

import pytest

from tfls.cli.main import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def tfls(monkeypatch, capsys):
    """Runs the command in a project's folder."""

    def run(made, *arguments):
        monkeypatch.chdir(made.folder)
        try:
            status = main(arguments)
        except SystemExit as exit_:
            status = exit_.code
        return Run(status, *capsys.readouterr())

    return run
