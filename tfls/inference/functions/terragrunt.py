"""Terragrunt's own functions. What depends on the machine or the account is unknown, and nothing is run."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from tfls.inference.functions.signatures import Function, Invocation
from tfls.inference.host import TerragruntFile
from tfls.language.terragrunt import UNIT_FILE
from tfls.values import model as values
from tfls.values.constants import NotConstantError, to_json, to_python
from tfls.values.describing import excerpt
from tfls.values.faults import refusal
from tfls.values.model import DYNAMIC, Value

_COMMANDS_WITH_VARIABLES = ["apply", "console", "destroy", "import", "plan", "push", "refresh"]


def _file(call: Invocation) -> TerragruntFile:
    assert call.context.environment.terragrunt
    return call.context.environment.terragrunt


def _text(path: Path | str | None) -> Value:
    return values.STRING if path is None else values.string(Path(path).as_posix())


def _path(call: Invocation) -> Path | None:
    text = call.arguments[0].string
    return Path(os.path.normpath(_file(call).folder / text)) if text and "\0" not in text else None


def _find_in_parent_folders(call: Invocation) -> Value:
    file, name = _file(call), call.arguments[0].string if call.arguments else UNIT_FILE
    found = call.context.observe(lambda: file.above(name or UNIT_FILE)) if name is not None else True
    if found is False and len(call.arguments) < 2:
        raise refusal(f"no folder above `{file.folder.name}` has `{excerpt(name or UNIT_FILE)}`")
    if found is True:
        call.may_fail()
    return _text(found) if isinstance(found, Path) else values.STRING if found else call.arguments[1]


def _read_terragrunt_config(call: Invocation) -> Value:
    file, path = _file(call), _path(call)
    read = call.context.observe(lambda: file.read(path)) if path else DYNAMIC
    if not read and len(call.arguments) < 2:
        raise refusal(f"there is no file `{excerpt(path.name if path else '')}` there")
    if read is DYNAMIC:
        call.may_fail()
    return read or call.arguments[1]


def _read_tfvars_file(call: Invocation) -> Value:
    file, path = _file(call), _path(call)
    variables = call.context.observe(lambda: file.variables_in(path)) if path else DYNAMIC
    with contextlib.suppress(NotConstantError):
        return values.string(to_json(to_python(variables)))
    call.may_fail()
    return values.STRING


def _of_parent(result: Callable[[Path, Path], Path | str]) -> Callable[[Invocation], Value]:
    """`result` takes the folder of the unit, and that of the file which it includes."""

    def compute(call: Invocation) -> Value:
        file, label = _file(call), call.arguments[0].string if call.arguments else None
        parent = call.context.observe(lambda: file.parent_folder(label))
        return _text(parent and result(file.folder, parent))

    return compute


def _of_checkout(result: Callable[[Path, Path], Path | str]) -> Callable[[Invocation], Value]:
    def compute(call: Invocation) -> Value:
        top = call.context.observe(_file(call).checkout)
        return _text(top and result(_file(call).folder, top))

    return compute


def _abspath(call: Invocation) -> Value:
    text = call.arguments[0].string
    return _text(None if text is None else os.path.normpath(_file(call).original_folder / text))


_ROWS = [
    Function("find_in_parent_folders([name]: string, [fallback]: string) -> string!", _find_in_parent_folders),
    Function("read_terragrunt_config(path: string, [default]: any?) -> any!", _read_terragrunt_config),
    Function("read_tfvars_file(path: string) -> string!", _read_tfvars_file),
    Function("abspath(path: string) -> string", _abspath),
    Function("get_terragrunt_dir() -> string", lambda call: _text(_file(call).folder)),
    Function("get_original_terragrunt_dir() -> string", lambda call: _text(_file(call).original_folder)),
    Function("get_parent_terragrunt_dir([include]: string) -> string", _of_parent(lambda _, parent: parent)),
    Function("path_relative_to_include([include]: string) -> string", _of_parent(os.path.relpath)),
    Function(
        "path_relative_from_include([include]: string) -> string",
        _of_parent(lambda unit, parent: os.path.relpath(parent, unit)),
    ),
    Function("get_repo_root() -> string!", _of_checkout(lambda _, top: top)),
    Function("get_path_from_repo_root() -> string!", _of_checkout(os.path.relpath)),
    Function("get_path_to_repo_root() -> string!", _of_checkout(lambda unit, top: os.path.relpath(top, unit))),
    Function("get_terraform_commands_that_need_vars() -> list(string)", fold=lambda: _COMMANDS_WITH_VARIABLES),
    Function("mark_as_read(path: string) -> string", lambda call: call.arguments[0]),
    Function("get_env(name: string, [default]: string?) -> string!"),
    Function("run_cmd(arguments...: string) -> string!"),
    Function("sops_decrypt_file(path: string) -> string!"),
    Function("constraint_check(version: string, constraint: string) -> bool!"),
    *(
        Function(f"get_{name}() -> string!")
        for name in """
            aws_account_id aws_account_alias aws_caller_identity_arn aws_caller_identity_user_id
            platform working_dir terraform_command terragrunt_source_cli_flag
        """.split()  # noqa: SIM905
    ),
    *(
        Function(f"get_{name}() -> list(string)")
        for name in """
            terraform_cli_args default_retryable_errors terraform_commands_that_need_locking
            terraform_commands_that_need_input terraform_commands_that_need_parallelism
        """.split()  # noqa: SIM905
    ),
]
TERRAGRUNT_FUNCTIONS = {function.name: function for function in _ROWS}
