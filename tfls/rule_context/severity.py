"""The one place where a finding's severity is decided: by what its rule claims, what is in doubt, and the settings."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

Severity = Literal["error", "warning", "hint"]

RANKS: dict[Severity, int] = {"error": 0, "warning": 1, "hint": 2}


class Doubt(NamedTuple):
    """A reason for a finding to be `at_most` so grave. The `note` tells the user."""

    at_most: Severity
    note: str = ""


FOR_SOME_INPUTS = Doubt("warning")
NO_INSTANCE_YET = Doubt("warning", "Terraform fails as soon as some input gives this block an instance")
NEWER_PROGRAM = Doubt("warning")
BUNDLED_SCHEMAS = Doubt("warning", "this goes by the bundled provider schemas; your provider version may differ")
OTHER_PROVIDER_VERSION = Doubt("hint")
OTHER_ROOT = Doubt("warning", "this goes by the outputs of the root module whose backend has these settings")
NEWER_PROVIDER = Doubt("hint", "your provider may be newer and have this name; `tfls fetch` gets its exact schema")
EARLIER_PROVIDER = Doubt("hint", "your constraints allow an earlier version, but a first `init` takes the newest")
REPLACED_DEFAULT = Doubt("hint", "this rests on a default that callers or environments replace")
IN_NO_ENVIRONMENT = Doubt("hint", "it fails with none of this root module's tfvars files")


def severity_of(claimed: Severity, doubts: Iterable[Doubt], setting: str | None = None) -> Severity:
    """A setting changes errors and warnings only."""
    severity = max([claimed, *(doubt.at_most for doubt in doubts)], key=RANKS.__getitem__)
    return cast(Severity, setting) if setting and severity != "hint" else severity
