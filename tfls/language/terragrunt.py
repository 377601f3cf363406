"""What Terragrunt's files may hold. The bodies that say nothing about a module's inputs are left unchecked."""

from tfls.language.model import Argument, BlockKind, Rest

UNIT_FILE = "terragrunt.hcl"
STACK_FILE = "terragrunt.stack.hcl"
GENERATED_STACK = ".terragrunt-stack"
# The names that a file has beside `local`.
NAMES = ("include", "dependency", "feature", "values")


def _arguments(names: str, required: str = "") -> dict[str, Argument]:
    optional = dict.fromkeys(names.split(), Argument())
    return optional | dict.fromkeys(required.split(), Argument(is_required=True))


_UNCHECKED = BlockKind(rest=Rest.UNCHECKED)
_NAMED = BlockKind(("name",), rest=Rest.UNCHECKED)
_LOCALS = BlockKind(rest=Rest.ARGUMENTS, is_single=True)
_EXTRA_ARGUMENTS = BlockKind(("name",), _arguments("arguments required_var_files optional_var_files env_vars commands"))
_TERRAFORM = BlockKind(
    arguments=_arguments("source include_in_copy exclude_from_copy copy_terraform_lock_file"),
    blocks={"extra_arguments": _EXTRA_ARGUMENTS, **dict.fromkeys(("before_hook", "after_hook", "error_hook"), _NAMED)},
    is_single=True,
)
_MOCKS = "mock_outputs mock_outputs_allowed_terraform_commands mock_outputs_merge_strategy_with_state"
_GENERATE = "if_exists if_disabled comment_prefix disable disable_signature"

CONFIGURATION = BlockKind(
    arguments=_arguments("""
        inputs download_dir prevent_destroy skip terraform_binary generate remote_state
        iam_role iam_assume_role_duration iam_assume_role_session_name iam_web_identity_token
        terraform_version_constraint terragrunt_version_constraint
        retryable_errors retry_max_attempts retry_sleep_interval_sec
    """),
    blocks={
        "locals": _LOCALS,
        "terraform": _TERRAFORM,
        "include": BlockKind(("name",), _arguments("expose merge_strategy", "path"), has_optional_labels=True),
        "dependency": BlockKind(
            ("name",), _arguments(f"config_path enabled skip_outputs {_MOCKS} mock_outputs_merge_with_state")
        ),
        "dependencies": BlockKind(arguments=_arguments("", "paths"), is_single=True),
        "generate": BlockKind(("name",), _arguments(_GENERATE, "path contents")),
        "feature": BlockKind(("name",), _arguments("default")),
        **dict.fromkeys(("remote_state", "engine", "exclude", "errors", "catalog"), _UNCHECKED),
    },
)
STACK = BlockKind(blocks={"locals": _LOCALS, "unit": _NAMED, "stack": _NAMED, "include": _NAMED})
