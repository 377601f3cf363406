"""A module that is only a string: no folder, no workspace, no schemas."""

from pathlib import Path

from tfls.inference.host import Environment, Unavailable
from tfls.inference.modules.module import Module, Sources
from tfls.inference.pausing import Pauses
from tfls.syntax.document import parse
from tfls.versions import Versions, parse_version


class _NothingElse:
    revision = 0
    pauses = Pauses()

    def report(self, problem):
        raise AssertionError(problem)

    def child(self, caller, name, source):
        return Unavailable("there are no other modules", is_fault=False)

    def __getattr__(self, question):
        return lambda *arguments: None


def module_of(text, version="1.15.5"):
    in_use, folder = parse_version(version), Path("/module")
    environment = Environment(folder, Versions(in_use, in_use, "the test"), is_root=True)
    sources = Sources(environment, [parse(folder / "main.tf", text, in_use.is_legacy)])
    return Module(_NothingElse(), lambda: sources)
