"""Finds the module that a call leads to, unless the calls from there would never end."""

from collections.abc import Callable, Iterator
from pathlib import Path

from tfls import limits
from tfls.inference.host import Unavailable
from tfls.inference.modules.module import Module
from tfls.versions import Version
from tfls.workspace import checkout
from tfls.workspace.fetched import Fetched
from tfls.workspace.files import Files
from tfls.workspace.installed_modules import Wanted, installed_folder, is_downloaded, manifest_of, wanted_by
from tfls.workspace.searches import is_folder

_NOT_INSTALLED = Unavailable("it is not installed; `tfls fetch` would let tfls read it", is_fault=False)


class CallResolver:
    def __init__(
        self,
        files: Files,
        fetched: Fetched,
        load: Callable[[Path, Version], Module],
        likely_roots: Callable[[Path], list[Path]],
        workspace_roots: Callable[[], list[Path]],
    ) -> None:
        self._files = files
        self._fetched = fetched
        self._load = load
        self._workspace_roots = workspace_roots
        self._likely_roots = likely_roots

    def child(self, caller: Module, name: str, source: str) -> Module | Unavailable:
        child = self._direct_child(caller, name, source)
        if isinstance(child, Unavailable):
            return child
        levels = self._files.remembered(("descendants", child), lambda: list(self.descendants(child)))
        if any(caller in level for level in levels):
            return Unavailable(f"`{source}` leads back to this module, so the calls never end", is_fault=True)
        if len(levels) > limits.MODULE_DEPTH:
            return Unavailable(f"its calls nest more than {limits.MODULE_DEPTH} modules deep", False, "nested modules")
        return child

    def folder(self, caller: Path, wanted: Wanted) -> Path | Unavailable:
        return self._files.derived(("child", caller, wanted), lambda: self._folder(caller, wanted))

    def descendants(self, root: Module) -> Iterator[list[Module]]:
        """The module, those that it calls, those that they call, and so on, up to one level past the limit."""
        level, seen = [root], {root}
        for _ in range(limits.MODULE_DEPTH + 1):
            yield level
            level = [*{child: None for module in level for child in self._children(module) if child not in seen}]
            seen.update(level)
            if not level:
                return

    def _children(self, module: Module) -> list[Module]:
        def find() -> list[Module]:
            module.refresh()
            calls = [(call.name, module.source_of(call)) for call in module.graph.of_kind("call")]
            children = (self._direct_child(module, name, source) for name, source in calls if source)
            return [child for child in children if isinstance(child, Module)]

        return self._files.remembered(("children", module), find)

    def _direct_child(self, caller: Module, name: str, source: str) -> Module | Unavailable:
        folder = caller.environment.folder
        call = caller.graph.declared.get(f"module.{name}")
        if not (wanted := wanted_by(name, source, call.attribute("version") if call else None)):
            return _NOT_INSTALLED
        found = self.folder(folder, wanted)
        return found if isinstance(found, Unavailable) else self._load(found, caller.environment.versions.in_use)

    def _folder(self, caller: Path, wanted: Wanted) -> Path | Unavailable:
        if wanted.source.kind == "local":
            return self._local_folder(caller, wanted.source.package)
        roots = self._files.remembered(("manifests", caller), lambda: self._initialized_roots(caller))
        installed = installed_folder(self._files, caller, roots, wanted)
        if installed and self._files.names_in(installed):
            return installed
        return (wanted.is_plain and self._fetched.module_folder(wanted.source, wanted.version)) or _NOT_INSTALLED

    def _initialized_roots(self, caller: Path) -> list[Path]:
        """`terraform init` was run in some root module, which for a child is seldom a folder above it."""
        others = (root for root in self._likely_roots(caller) if self._is_initialized(root))
        own = filter(self._is_initialized, (caller, *caller.parents))
        return [*dict.fromkeys([*own, *(root for root in others if not is_downloaded(self._files, root))])]

    def _is_initialized(self, root: Path) -> bool:
        return self._files.derived(("initialized", root), lambda: isinstance(self._files.read(manifest_of(root)), str))

    def _local_folder(self, caller: Path, source: str) -> Path | Unavailable:
        local = self._files.real(caller / source)
        if self._files.names_in(local):
            return local
        may_come_later = checkout.may_come_later(self._files, caller / source)
        if may_come_later or self._files.searched(checkout.is_outside, local, caller, tuple(self._workspace_roots())):
            return Unavailable(f"`{source}` is not in this checkout", is_fault=False)
        is_there = self._files.searched(is_folder, local)
        return local if is_there else Unavailable(f"there is no module at `{source}`", is_fault=True)
