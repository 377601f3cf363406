"""What `type` and `eval` are asked about."""

import argparse

from tfls.cli.output import warn
from tfls.cli.setup import Setup, existing
from tfls.cli.usage import UsageError
from tfls.inference.modules.module import Module
from tfls.inference.modules.units import Unit, expression_unit
from tfls.syntax.document import parse_expression
from tfls.workspace.workspace import Workspace


def chosen_module(options: argparse.Namespace) -> tuple[Workspace, Module]:
    """That of `-C`. An expression may be tried in a folder that is no module."""
    folder = existing(options.folder)
    if not folder.is_dir():
        raise UsageError(f"{options.folder}: a module is a folder")
    workspace = Setup.of(options, [folder]).workspace()
    if not options.expressions and not workspace.is_module(folder):
        warn(f"there are no Terraform files in `{options.folder}`; name a module with `-C`")
    workspace.read_schema_files(folder)
    return workspace, workspace.module(folder)


def unit_for(module: Module, text: str) -> Unit:
    document = parse_expression(text, module.environment.versions.in_use.is_legacy)
    if fault := document.first_fault:
        raise UsageError(f"cannot read `{text}`: {fault.message or f'invalid escaping in `{fault.place.text}`'}")
    return expression_unit(document.whole)
