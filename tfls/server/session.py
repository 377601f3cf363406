"""The state of a session, which the checks and the requests share."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Literal

from tfls.checking.catalog import RULES
from tfls.server.client import Client
from tfls.server.documents import Documents
from tfls.server.garbage import Garbage
from tfls.server.settings import EditorSettings
from tfls.server.turns import Turns
from tfls.workspace.settings import Overrides
from tfls.workspace.workspace import Workspace


class Session:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.engine = Workspace((), Overrides(), RULES.keys())
        self.documents = Documents(self.engine.files)
        self.settings = EditorSettings()
        self.phase: Literal["new", "running", "shut down"] = "new"
        self.is_companion = False
        self.callers_revision = 0
        self.garbage = Garbage()
        self.turns = Turns()
        self.idle_hooks: list[Callable[[], object]] = []
        self.edit_hooks: list[Callable[[Path], None]] = []
        self._shown_problems: set[str] = set()

    def forget_callers(self, changed: Collection[Path] = ()) -> None:
        self.engine.forget_callers(changed)
        self.callers_revision += 1

    def show_problems(self) -> None:
        """Each message once, however often the engine meets its cause."""
        for problem in list(self.engine.problems):
            if problem not in self._shown_problems:
                self._shown_problems.add(problem)
                self.client.tell(problem)
