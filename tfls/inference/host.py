"""What inference is handed by whoever reads the files."""

from pathlib import Path
from typing import NamedTuple, Protocol

from tfls.inference.pausing import Pauses
from tfls.limits import Limit
from tfls.schemas.model import FunctionSchema, Schema
from tfls.syntax.document import Document
from tfls.values.model import Value
from tfls.versions import Versions


class TerragruntFile(Protocol):
    """What one of Terragrunt's files sees beyond its own text, as it is read for one unit."""

    @property
    def folder(self) -> Path:
        """That of the unit, or of a file that `read_terragrunt_config` reads."""

    @property
    def original_folder(self) -> Path: ...

    def named(self, name: str) -> Value:
        """`include`, `dependency`, `feature` or `values`."""

    def parent_folder(self, label: str | None) -> Path | None:
        """That of the included file which the path functions mean."""

    def read(self, path: Path) -> Value | None:
        """What `read_terragrunt_config` gives. None if the file is surely not there."""

    def variables_in(self, path: Path) -> Value: ...

    def above(self, name: str) -> Path | bool:
        """What `find_in_parent_folders` finds, or else whether it may yet find something."""

    def checkout(self) -> Path | None: ...


class Environment(NamedTuple):
    """What every value in a module may depend on. `is_root` is only worked out for Terraform 0.11."""

    folder: Path
    versions: Versions
    is_root: bool
    terragrunt: TerragruntFile | None = None


class EnclosingModule(Protocol):
    """The module around the value being inferred."""

    @property
    def host(self) -> "Host": ...

    @property
    def environment(self) -> Environment: ...

    def is_damaged(self) -> bool:
        """Whether a declaration may have been lost to a syntax error."""

    def schema(self, mode: str, resource_type: str, provider: str) -> Schema | None: ...


class Unavailable(NamedTuple):
    """Why a module call's child is unknown. It `is_fault` unless `terraform init` would bring the child."""

    reason: str
    is_fault: bool
    limit: Limit | None = None


class Host(Protocol):
    pauses: Pauses

    @property
    def shows_secrets(self) -> bool: ...

    @property
    def keeps_formulas(self) -> bool:
        """Whether values that are not known are to be compared."""

    @property
    def revision(self) -> int:
        """Grows whenever an answer below may have changed."""

    def report(self, problem: str) -> None:
        """Tells the user of a failure of tfls itself."""

    def is_called(self, folder: Path) -> bool:
        """Whether the module is some other's child, so that Terraform runs elsewhere."""

    def outputs_in_state(self, backend: str, settings: Value, folder: Path) -> Value | None:
        """Those of the one root module that keeps its state there."""

    def data_file(self, path: Path, folder: Path) -> str | None:
        """The text of a file that the module in `folder` names, where it may be read."""

    def is_too_large(self, path: Path, folder: Path) -> bool: ...

    def file_exists(self, path: Path, folder: Path) -> bool | None:
        """None where it may not be read, or is something other than a file."""

    def lacks(self, path: Path, folder: Path) -> bool:
        """Whether it is absent, and not one that may yet be put there."""

    def is_folder(self, path: Path, folder: Path) -> bool: ...

    def file_set(self, path: Path, pattern: str, folder: Path) -> tuple[str, ...] | Limit | None:
        """What `fileset` gives, where all of that may be read."""

    def file_bytes(self, path: Path, folder: Path) -> bytes | None: ...

    def template(self, path: Path, folder: Path) -> Document | None: ...

    def schema(self, mode: str, resource_type: str, folder: Path, provider: str | None = None) -> Schema | None:
        """`provider` is the local name that `language.providers.provider_name` gives."""

    def provider_function(self, name: str, folder: Path) -> FunctionSchema | None:
        """`name` is as in `aws::arn_parse`."""
