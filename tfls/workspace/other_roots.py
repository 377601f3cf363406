"""The outputs of other root modules, and which root keeps its state where."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from tfls.inference.modules.evaluation import Evaluation, Mode
from tfls.inference.modules.module import Module
from tfls.inference.modules.resources import stored_outputs
from tfls.syntax import tree
from tfls.syntax.document import Document
from tfls.values.model import DYNAMIC, Value

# The settings that say which state it is, of which the last is the most particular.
_NAMING = {
    "azurerm": ("storage_account_name", "container_name", "key"),
    "consul": ("path",),
    "cos": ("bucket", "prefix"),
    "gcs": ("bucket", "prefix"),
    "http": ("address",),
    "kubernetes": ("secret_suffix",),
    "local": ("path",),
    "oci": ("bucket", "key"),
    "oss": ("bucket", "prefix"),
    "pg": ("schema_name",),
    "remote": ("organization", "workspaces.name"),
    "s3": ("bucket", "key"),
}
LOCAL_STATE = "terraform.tfstate"


class _Outputs:
    """Roots may read each other's state, so what the other root reads from any is left unknown."""

    def __init__(self, module: Module) -> None:
        self.without_state = Evaluation(module, None, Mode(reads_state=False))
        self.is_under_way = False
        self.last: tuple[object, Value] = None, DYNAMIC


def outputs_of(module: Module, has_others: bool = False) -> Value:
    kept = module.kept(_Outputs)
    if kept.is_under_way:
        return DYNAMIC
    kept.is_under_way = True
    try:
        reads_state = any(address.startswith("data.terraform_remote_state.") for address in module.graph.declared)
        outputs = (kept.without_state if reads_state else module.generic).outputs()
    finally:
        kept.is_under_way = False
    if kept.last[0] != (given := (outputs, has_others or module.is_damaged())):
        kept.last = given, stored_outputs({name: result.value for name, result in outputs.items()}, given[1])
    return kept.last[1]


def state_named_by(backend: str, settings: Value) -> tuple[str, ...] | None:
    """For a `terraform_remote_state`. None unless all that names the state is known."""

    def at(path: str) -> str | None:
        value = settings
        for step in path.split("."):
            value = value.attributes.get(step, DYNAMIC)
        return None if value.is_tainted else value.string

    names = [at(path) for path in _NAMING.get(backend, ())]
    return (backend, *filter(None, names)) if names and all(names) else None


def words_for(state: tuple[str, ...]) -> list[str]:
    """A backend that keeps this state has one of these among its settings."""
    steps = state[-1].split("/")
    return [state[-1], steps[-1], *("/".join(steps[count:]) for count in range(2, len(steps)))]


def keeps(document: Document, state: tuple[str, ...], real: Callable[[Path], Path]) -> bool:
    """Whether a backend in the file does. A local state is named by its whole path."""
    for backend, settings in backends_in(document):
        *place, last = (backend, *(settings.get(path, "") for path in _NAMING.get(backend, ("",))))
        last = real(document.path.parent / (last or LOCAL_STATE)).as_posix() if backend == "local" else last
        if tuple(place) == state[:-1] and last and (last == state[-1] or _is_of_a_workspace(state[-1], settings)):
            return True
    return False


def has_backend(module: Module) -> bool:
    return any(True for document in module.sources.documents for _ in backends_in(document))


def _is_of_a_workspace(key: str, settings: Mapping[str, str]) -> bool:
    start, end = f"{settings.get('workspace_key_prefix', 'env:')}/", f"/{settings.get('key')}"
    return key.startswith(start) and key.endswith(end) and "/" not in key[len(start) : -len(end)]


def backends_in(document: Document) -> Iterator[tuple[str, dict[str, str]]]:
    for block in (item for outer in tree.blocks_named(document.items, "terraform") for item in outer.items):
        if isinstance(block, tree.Block) and (block.name == "cloud" or (block.name == "backend" and block.labels)):
            inner = (item for nested in tree.blocks_named(block.items, "workspaces") for item in nested.items)
            named = [*((item.name, item) for item in block.items), *((f"workspaces.{one.name}", one) for one in inner)]
            settings = {name: text for name, item in named if (text := tree.string_of(item)) and "\0" not in text}
            yield block.labels[0].name if block.labels else "remote", settings
