"""What a client asks of a whole module or workspace: the Terraform version in use, and a check of everything."""

import asyncio
from pathlib import Path
from typing import Any

from tfls.checking.findings import Finding, gravest_first
from tfls.ide.cursor import module_folder
from tfls.server.capabilities import CHECK_WORKSPACE
from tfls.server.checks import Checks
from tfls.server.progress import working
from tfls.server.requests.server import Server
from tfls.server.requests.workers import Snapshot, Workers

TERRAFORM_VERSION = "tfls/terraformVersion"
TERRAFORM_VERSION_CHANGED = "tfls/terraformVersionChanged"


def register(server: Server, checks: Checks, workers: Workers) -> None:
    last_answer: dict[Path, dict[str, str] | None] = {}

    @server.feature(TERRAFORM_VERSION)
    def on_terraform_version(params: Any) -> dict[str, str] | None:
        uri = getattr(params, "uri", None)
        path = server.documents.path(uri) if isinstance(uri, str) else None
        last_answer.clear()
        return last_answer.setdefault(path, _version_of(server, path)) if path else None

    def follow_version() -> None:
        """Only a client that has asked is told, so no other meets a notification that it does not know."""
        if any(
            path in server.documents.opened and _version_of(server, path) != was for path, was in last_answer.items()
        ):
            last_answer.clear()
            server.client.notify(TERRAFORM_VERSION_CHANGED, {})

    server.session.idle_hooks.append(follow_version)

    @server.command(CHECK_WORKSPACE)
    async def on_check_workspace() -> dict[str, int]:
        checks.poll()
        folders = await workers.run("Looking for modules", _module_folders, outlasts_edits=True)
        findings: list[Finding] = []
        try:
            with working(server.client, "Checking the workspace", asyncio.current_task()) as report:
                for count, folder in enumerate(folders):
                    report(f"{count + 1} of {len(folders)} modules")
                    for _ in checks.survey(folder, findings):
                        await asyncio.sleep(0)
                    await asyncio.sleep(0)
        finally:
            checks.end_survey()
        severities = [finding.severity for finding in gravest_first(findings)]
        return {"modules": len(folders), "errors": severities.count("error"), "warnings": severities.count("warning")}


def _module_folders(snapshot: Snapshot) -> list[Path]:
    engine = snapshot.engine
    return list(dict.fromkeys(folder for root in engine.roots for folder in engine.module_folders(root)))


def _version_of(server: Server, path: Path) -> dict[str, str] | None:
    folder = module_folder(server.engine, path)
    if not folder:
        return None
    versions = server.engine.versions(folder)
    return {"version": str(versions.in_use), "source": versions.source, "program": versions.program.value}
