"""Reads the arguments, and imports only what the chosen command needs."""

import argparse
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tfls import __version__
from tfls.cli.output import warn
from tfls.cli.usage import UsageError
from tfls.runtime import prepare_interpreter, with_room_for_frames
from tfls.versions import Version, parse_version

_RULE_LIST: dict[str, Any] = {
    "action": "extend",
    "type": lambda text: text.replace(",", " ").split() or [text],
    "default": [],
    "metavar": "RULE,...",
}


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    prepare_interpreter()
    if options.command != "serve" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if options.command != "serve" and threading.current_thread() is threading.main_thread():
        # An exit, unlike the default, stops the workers and removes a half-written draft.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = with_room_for_frames(lambda: _run(options))
        sys.stdout.flush()
    except UsageError as error:
        warn(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except Exception:
        logging.getLogger(__name__).exception("internal error")
        return 2
    return status


def _run(options: argparse.Namespace) -> int:
    match options.command:
        case "serve":
            from tfls.server.app import serve

            return serve()
        case "check":
            from tfls.cli.check import check

            return check(options)
        case "fetch":
            from tfls.cli.fetch import fetch

            return fetch(options)
        case "fmt":
            from tfls.cli.fmt import fmt

            return fmt(options)
        case "annotate":
            from tfls.cli.annotate import annotate

            return annotate(options)
        case "eval":
            from tfls.cli.evaluate import evaluate

            return evaluate(options)
        case "plan":
            from tfls.cli.plan import plan

            return plan(options)
        case "diff":
            from tfls.cli.diff import diff

            return diff(options)
        case "type":
            from tfls.cli.show_types import show_types

            return show_types(options)
    from tfls.cli.explain import explain

    return explain(options.rule)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tfls", description="Types, values and checks for Terraform and OpenTofu.")
    parser.add_argument("--version", action="version", version=f"tfls {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    serve = commands.add_parser("serve", help="run the language server on standard input and output")
    serve.add_argument("--stdio", action="store_true", help="accepted for clients that pass it")

    check = commands.add_parser("check", help="report findings in files, and in every module under folders")
    check.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: .")
    check.add_argument("--format", choices=("text", "json", "sarif", "github", "gitlab"), default="text")
    check.add_argument("--hints", action="store_true", help="also report hints, which never fail the check")
    check.add_argument("--fix", action="store_true", help="apply the fixes that cannot alter a working plan")
    check.add_argument(
        "--unsafe-fixes", action="store_true", help="with --fix or --diff, also those that change a value"
    )
    check.add_argument("--diff", action="store_true", help="show the edits, and write nothing")
    check.add_argument("--add-ignores", action="store_true", help="mark every finding that is left as ignored")
    check.add_argument("--select", **_RULE_LIST, help="report and fix only these rules")
    check.add_argument("--ignore", **_RULE_LIST, help="leave out these rules")
    check.add_argument("--baseline", type=Path, metavar="FILE", help="known findings (default: tfls-baseline.json)")
    check.add_argument("--write-baseline", action="store_true", help="record every finding, so that only new ones fail")
    check.add_argument("--validate", action="store_true", help="also have the fetched providers judge each instance")
    check.add_argument("--strict", action="store_true", help="exit 1 if anything could not be checked")
    check.add_argument("--with-callers", action="store_true", help="check all that a change to the paths can affect")
    check.add_argument("--staged", action="store_true", help="the same for what git has staged, deletions too")
    check.add_argument("--list-unchecked", action="store_true", help="list all that could not be checked")
    check.add_argument("--no-cache", action="store_true", help="neither use nor keep results of earlier checks")
    check.add_argument("--jobs", type=_positive, metavar="N", help="how many processes to use (default: one per core)")

    types = commands.add_parser("type", help="print the types of expressions, or of every variable, local and output")
    types.add_argument("expressions", nargs="*", metavar="EXPRESSION")
    types.add_argument("-C", dest="folder", type=Path, default=Path(), metavar="DIR", help="the module (default: .)")
    types.add_argument("--format", choices=("text", "json"), default="text")

    values = commands.add_parser("eval", help="print the values of expressions, or of every local and output")
    values.add_argument("expressions", nargs="*", metavar="EXPRESSION")
    values.add_argument("--format", choices=("text", "json"), default="text")

    plan = commands.add_parser("plan", help="print the instances that a module would create, with no credentials")
    plan.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    plan.set_defaults(expressions=[])

    for command in (values, plan):
        command.add_argument(
            "-C", dest="folder", type=Path, default=Path(), metavar="DIR", help="the module (default: .)"
        )
        command.add_argument(
            "--var", dest="inputs", action="append", default=[], metavar="NAME=VALUE", help="set a variable"
        )
        command.add_argument(
            "--var-file", dest="inputs", action="append", type=Path, metavar="FILE", help="a tfvars file"
        )
        command.add_argument("--scenario", metavar="NAME", help="an environment, a workspace or a Terragrunt unit")

    diff = commands.add_parser(
        "diff", help="print what the files on disk would change, in each root module and environment"
    )
    diff.add_argument("paths", nargs="*", type=Path, default=[Path()], metavar="PATH")
    diff.add_argument(
        "--base", default="HEAD", metavar="REVISION", help="default: HEAD; `main...` is where this branch left main"
    )
    diff.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    diff.add_argument("--fail-on", choices=("delete", "any"), help="exit 1 if anything is destroyed, or changes at all")
    diff.add_argument("--write-moves", action="store_true", help="write the `moved` blocks that it suggests")

    annotate = commands.add_parser("annotate", help="write a type for each variable that has none or holds `any`")
    annotate.add_argument("paths", nargs="*", type=Path, default=[Path()], metavar="PATH")
    annotate.add_argument("--raise-version", action="store_true", help="require Terraform 1.3 where a type needs it")
    annotate.add_argument("--diff", action="store_true", help="show the edits, and write nothing")

    for command in (check, types, values, plan, diff, annotate):
        command.add_argument("--terraform-version", type=_version, metavar="X.Y.Z", help="the version in use")
        command.add_argument(
            "--schemas", type=Path, metavar="FILE", help="output of `terraform providers schema -json`"
        )

    fetch = commands.add_parser("fetch", help="get remote modules and exact provider schemas, with terraform or tofu")
    fetch.add_argument("paths", nargs="*", type=Path, default=[Path()], metavar="PATH")
    fetch.add_argument("--base", metavar="REVISION", help="also get what this git revision needs, for `tfls diff`")
    fetch.add_argument("--refresh", action="store_true", help="ask again for all that is not pinned")
    fetch.add_argument("--prune", action="store_true", help="remove all that was fetched and these paths do not need")
    fetch.add_argument("--program", metavar="PROGRAM", help="what to run (default: terraform or tofu, from PATH)")
    fetch.set_defaults(terraform_version=None, schemas=None, show_sensitive=False)

    fmt = commands.add_parser("fmt", help="format files, and everything under folders, as `terraform fmt` does")
    fmt.add_argument("paths", nargs="*", default=["."], metavar="PATH", help="`-` is standard input")
    fmt.add_argument("--check", action="store_true", help="list the files that would change, and write nothing")
    fmt.add_argument("--diff", action="store_true", help="show the edits, and write nothing")
    fmt.add_argument("--terraform-version", type=_version, metavar="X.Y.Z", help="the version in use")
    fmt.set_defaults(schemas=None)

    for command in (check, types, values, plan, diff, annotate, fmt):
        command.add_argument("--show-sensitive", action="store_true", help="print sensitive and ephemeral values too")

    explain = commands.add_parser("explain", help="print a rule's page, or list the rules")
    explain.add_argument("rule", nargs="?", metavar="RULE")
    return parser


def _version(text: str) -> Version:
    if version := parse_version(text):
        return version
    raise argparse.ArgumentTypeError(f"expected a version such as 1.9.8, not {text!r}")


def _positive(text: str) -> int:
    if text.isdecimal() and int(text) > 0:
        return int(text)
    raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
