"""Keeps the session in step with the client: start-up, documents, folders, settings and the disk."""

import logging
from pathlib import Path
from typing import Any

from tfls import __version__
from tfls.language.file_kinds import is_configuration
from tfls.server import positions, uris
from tfls.server.capabilities import capabilities
from tfls.server.checks import Checks
from tfls.server.client import Json
from tfls.server.documents import TextChange
from tfls.server.session import Session
from tfls.server.settings import read_editor_settings
from tfls.workspace.workspace_files import repository_root

_log = logging.getLogger(__name__)
_WATCHED = (
    "**/*.{tf,tofu,tfvars,tftpl,hcl,yaml,yml}",
    "**/*.{tf,tofu,tfvars}.json",
    "**/*.{tftest,tofutest,tfmock,tfquery}.{hcl,json}",
    "**/{tfls.toml,.terraform-version,.tool-versions,.terraform.lock.hcl,modules.json}",
)


class Lifecycle:
    def __init__(self, session: Session, checks: Checks) -> None:
        self._session, self._checks = session, checks
        self._client, self._documents, self._engine = session.client, session.documents, session.engine
        self._folders: dict[str, Path] = {}

    def initialize(self, params: Json) -> Json:
        session, client = self._session, self._client
        client.capabilities = params.get("capabilities")
        match params:
            case {"clientInfo": {"name": str(name)}}:
                client.name = name
        self._documents.encoding = positions.chosen_encoding(client.supports("general.positionEncodings") or ())
        self._documents.takes_versions = bool(client.supports("workspace.workspaceEdit.documentChanges"))
        for uri in _uris(params.get("workspaceFolders")) or _root_uris(params):
            self._add_folder(uri)
        self._apply_settings(params.get("initializationOptions"))
        session.is_companion, session.phase = session.settings.is_companion, "running"
        return {"capabilities": capabilities(session), "serverInfo": {"name": "tfls", "version": __version__}}

    def notified(self, method: str, params: object) -> None:
        match method, params:
            case "textDocument/didOpen", {
                "textDocument": {"uri": str(uri), "version": int(version), "text": str(text)}
            }:
                self._opened(uri, version, text)
            case "textDocument/didChange", {
                "textDocument": {"uri": str(uri), "version": int(version)},
                "contentChanges": list(changes),
            }:
                self._changed(uri, version, changes)
            case "textDocument/didClose", {"textDocument": {"uri": str(uri)}}:
                self._closed(uri)
            case "textDocument/didSave", {"textDocument": {"uri": str(uri)}}:
                self._saved(uri)
            case _:
                self._notified_of_workspace(method, params)

    def _notified_of_workspace(self, method: str, params: object) -> None:
        match method, params:
            case "initialized", _:
                self._watch_files()
            case "workspace/didChangeWatchedFiles", {"changes": changes}:
                self._files_changed([uris.path_of(uri) for uri in _uris(changes)])
            case "workspace/didChangeWorkspaceFolders", {"event": dict(event)}:
                self._folders_changed(_uris(event.get("removed")), _uris(event.get("added")))
            case "workspace/didChangeConfiguration", {"settings": {"tfls": options}}:
                self._settings_changed(options)
            case "window/workDoneProgress/cancel", {"token": str(token)} if token in self._client.on_cancel:
                self._client.on_cancel[token]()
            case _ if method.startswith("textDocument/"):
                _log.warning("passed over a `%s` that is unknown, or whose parameters are not valid", method)

    def _opened(self, uri: str, version: int, text: str) -> None:
        if path := self._documents.open(uri, version, text):
            self._configure()
            self._checks.edited(path)

    def _changed(self, uri: str, version: int, given: list[object]) -> None:
        changes = list(filter(None, map(_text_change, given)))
        if len(changes) < len(given):
            _log.warning("passed over an edit of %s that is not valid", uri)
        elif path := self._documents.change(uri, version, changes):
            self._checks.edited(path)

    def _closed(self, uri: str) -> None:
        if path := self._documents.close(uri):
            # The index goes by the buffer for as long as there is one, and may be older than the last save.
            if is_configuration(path.name):
                self._session.forget_callers([path])
            self._configure()
            self._checks.edited(path)

    def _saved(self, uri: str) -> None:
        if path := self._documents.path(uri):
            if not self._is_watching():
                self._session.forget_callers()
            self._checks.saved(path)

    def _watch_files(self) -> None:
        if self._is_watching():
            options = {"watchers": [{"globPattern": pattern} for pattern in _WATCHED]}
            registration = {"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options}
            self._client.ask("client/registerCapability", {"registrations": [registration]})

    def _is_watching(self) -> bool:
        return bool(self._client.supports("workspace.didChangeWatchedFiles.dynamicRegistration"))

    def _files_changed(self, changed: list[Path | None]) -> None:
        if any(path not in self._documents.opened for path in changed):
            self._session.forget_callers([path for path in changed if path])
            self._checks.recheck_callers()
        self._checks.poll()

    def _folders_changed(self, removed: list[str], added: list[str]) -> None:
        for uri in removed:
            self._folders.pop(uri, None)
        for uri in added:
            self._add_folder(uri)
        self._configure()

    def _settings_changed(self, options: Any) -> None:
        self._apply_settings(options)
        if self._session.settings.is_companion and not self._session.is_companion:
            self._engine.report("the setting `companion` is read at start-up, from the initialization options")
        self._checks.refresh_hints()

    def _add_folder(self, uri: str) -> None:
        if path := uris.path_of(uri):
            self._folders[uri] = path
            self._documents.note_spelling(uri)

    def _apply_settings(self, options: Any) -> None:
        self._session.settings, problems = read_editor_settings(options)
        self._engine.problems |= dict.fromkeys(problems)
        self._configure()

    def _configure(self) -> None:
        """A file outside every workspace folder brings its git checkout along, where it has one."""
        folders = self._folders.values()
        loose = (path for path in self._documents.opened if not any(map(path.is_relative_to, folders)))
        checkouts = filter(None, (repository_root(path.parent) for path in loose))
        roots = list(dict.fromkeys([*folders, *checkouts]))
        overrides = self._session.settings.overrides(roots)
        if (roots, overrides) != (self._engine.roots, self._engine.overrides):
            self._engine.configure(roots, overrides)
            self._checks.recheck_all()


def _uris(entries: object) -> list[str]:
    named = (entry.get("uri") for entry in entries if isinstance(entry, dict)) if isinstance(entries, list) else ()
    return [uri for uri in named if isinstance(uri, str)]


def _root_uris(params: Json) -> list[str]:
    """Older clients name one folder, and the oldest by its path."""
    match params:
        case {"rootUri": str(uri)}:
            return [uri]
        case {"rootPath": str(path)} if path:
            return [Path(path).absolute().as_uri()]
    return []


def _text_change(given: object) -> TextChange | None:
    match given:
        case {"text": str(text), "range": {"start": start, "end": end}}:
            first, last = _position(start), _position(end)
            return TextChange(text, (first, last)) if first and last else None
        case {"text": str(text), **others} if others.get("range") is None:
            return TextChange(text)
    return None


def _position(given: object) -> positions.Position | None:
    match given:
        case {"line": int(line), "character": int(character)} if min(line, character) >= 0:
            return positions.Position(line, character)
    return None
