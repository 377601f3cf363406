"""A scrap of Terraform on disk, with a workspace over it."""

from textwrap import dedent

from tfls.checking.catalog import RULES
from tfls.checking.checker import check_module
from tfls.checking.edits import edited_texts
from tfls.inference.modules.units import expression_unit
from tfls.syntax.document import parse_expression
from tfls.types.printing import format_type
from tfls.values.join import plain_type
from tfls.versions import parse_version
from tfls.workspace.files import canonical
from tfls.workspace.settings import Overrides
from tfls.workspace.workspace import Workspace


class Project:
    """`files` is the text of `main.tf`, or a dictionary from names to texts."""

    def __init__(self, folder, files, version=None):
        self.folder = canonical(folder)
        self.workspace = Workspace([self.folder], Overrides(version and parse_version(version)), RULES.keys())
        for name, text in ({"main.tf": files} if isinstance(files, str) else files).items():
            self.write(name, dedent(text) if text.startswith("\n") else text)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        self.workspace.files.poll()

    def read(self, name="main.tf"):
        return (self.folder / name).read_bytes().decode()

    def type_of(self, expression):
        module = self.workspace.module(self.folder)
        if expression in module.graph.declared:
            return format_type(plain_type(module.generic.value(expression).type))
        return format_type(plain_type(module.evaluate(expression_unit(parse_expression(expression).whole))[0].type))

    def findings(self, hints=False, unused=False, folder=None):
        """A scrap seldom reads all that it declares, so the rules about that are left out unless asked for."""
        found = check_module(
            self.workspace, folder or self.folder, lambda finding: unused or "unused" not in finding.rule
        )
        found = [finding for finding in found if unused or "unused" not in finding.rule]
        return [finding for finding in found if hints or finding.severity != "hint"]

    def apply(self, fix):
        for path, text in edited_texts(self.workspace.files, fix.edits).items():
            self.write(path, text)
