"""Handlers that keep the server in step with the client: start-up, documents, folders, settings and the disk."""

from pathlib import Path
from typing import Any

from lsprotocol import types as lsp

from tfls.language.file_kinds import is_configuration
from tfls.server import companion, uris
from tfls.server.checks import Checks
from tfls.server.server import Server
from tfls.server.settings import read_editor_settings
from tfls.workspace.workspace_files import repository_root

_WATCHED = (
    "**/*.{tf,tofu,tfvars,tftpl,yaml,yml}",
    "**/*.{tf,tofu,tfvars}.json",
    "**/*.{tftest,tofutest,tfmock,tfquery}.{hcl,json}",
    "**/{tfls.toml,.terraform-version,.tool-versions,.terraform.lock.hcl,modules.json}",
)


def register(server: Server, checks: Checks) -> None:
    documents, engine = server.documents, server.engine
    folders: dict[str, Path] = {}

    def add_folder(uri: str) -> None:
        if path := uris.path_of(uri):
            folders[uri] = path
            documents.note_spelling(uri)

    def configure() -> None:
        """A file outside every workspace folder brings its git checkout along, where it has one."""
        loose = (path for path in documents.opened if not any(map(path.is_relative_to, folders.values())))
        checkouts = filter(None, (repository_root(path.parent) for path in loose))
        roots = list(dict.fromkeys([*folders.values(), *checkouts]))
        overrides = server.settings.overrides(roots)
        if (roots, overrides) != (engine.roots, engine.overrides):
            engine.configure(roots, overrides)
            checks.recheck_all()

    def apply_settings(options: Any) -> None:
        server.settings, problems = read_editor_settings(options)
        engine.problems |= dict.fromkeys(problems)
        configure()

    def is_watching() -> bool:
        return bool(server.supports("workspace.did_change_watched_files.dynamic_registration"))

    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        server.client_name = params.client_info.name if params.client_info else ""
        encoding = server.workspace.position_encoding
        documents.encoding = str(getattr(encoding, "value", encoding))
        documents.takes_versions = bool(server.supports("workspace.workspace_edit.document_changes"))
        named = [folder.uri for folder in params.workspace_folders or ()]
        for uri in named or filter(None, [server.workspace.root_uri]):
            add_folder(uri)
        apply_settings(params.initialization_options)
        if server.settings.is_companion:
            companion.withdraw_shared_features(server)
        server.phase = "running"

    @server.feature(lsp.INITIALIZED)
    def initialized(params: lsp.InitializedParams) -> None:
        if is_watching():
            options = lsp.DidChangeWatchedFilesRegistrationOptions(list(map(lsp.FileSystemWatcher, _WATCHED)))
            registration = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(lsp.RegistrationParams([registration]))

    @server.feature(lsp.SHUTDOWN)
    def shutdown(params: None) -> None:
        server.phase = "shut down"

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
        if path := documents.open(params.text_document):
            configure()
            checks.edited(path)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
        if path := documents.change(params.text_document, params.content_changes):
            checks.edited(path)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
        if path := documents.close(params.text_document.uri):
            # The index goes by the buffer for as long as there is one, and may be older than the last save.
            if is_configuration(path.name):
                server.forget_callers([path])
            configure()
            checks.edited(path)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: lsp.DidSaveTextDocumentParams) -> None:
        if path := documents.path(params.text_document.uri):
            if not is_watching():
                server.forget_callers()
            checks.saved(path)

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_watched_files(params: lsp.DidChangeWatchedFilesParams) -> None:
        changed = [uris.path_of(change.uri) for change in params.changes]
        if any(path not in documents.opened for path in changed):
            server.forget_callers([path for path in changed if path])
            checks.recheck_callers()
        checks.poll()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def did_change_workspace_folders(params: lsp.DidChangeWorkspaceFoldersParams) -> None:
        for folder in params.event.removed:
            folders.pop(folder.uri, None)
        for folder in params.event.added:
            add_folder(folder.uri)
        configure()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: lsp.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and "tfls" in params.settings:
            apply_settings(params.settings["tfls"])
            if server.settings.is_companion and not server.is_companion:
                engine.report("the setting `companion` is read at start-up, from the initialization options")
            checks.refresh_hints()
