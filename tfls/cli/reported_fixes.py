"""Fixes as reports and the result cache may hold them: with no edit that could give a secret away."""

from dataclasses import replace
from pathlib import Path

from tfls.checking.edits import final_edits
from tfls.checking.findings import Finding
from tfls.language import file_kinds
from tfls.rule_context.issues import Edit, Fix
from tfls.syntax.masking import Range
from tfls.workspace.secret_text import secret_ranges
from tfls.workspace.workspace import Workspace


class FixesForReports:
    """Unless the report `lists_edits`, it needs to know only which files a fix edits."""

    def __init__(self, workspace: Workspace, lists_edits: bool) -> None:
        self._workspace = workspace
        self._lists_edits = lists_edits
        self._secrets: dict[Path, dict[Range, str]] = {}

    def applied_to(self, finding: Finding) -> Finding:
        return replace(finding, fixes=tuple(self._reported(finding, fix) for fix in finding.fixes))

    def _reported(self, finding: Finding, fix: Fix) -> Fix:
        if self._lists_edits and not fix.is_withheld:
            edits = [edit for own in final_edits(self._workspace.files, fix.edits).values() for edit in own]
            # A final edit is trimmed, and so may hold just a part of a secret that the first one copies whole.
            if not any(self._meets_a_secret(finding, edit) for edit in (*fix.edits, *edits)):
                return replace(fix, edits=edits)
        return replace(fix, edits=[Edit(edit.path, 0, 0, "") for edit in fix.edits], is_withheld=True)

    def _meets_a_secret(self, finding: Finding, edit: Edit) -> bool:
        """By where it is, or by what it copies from a file that the finding is about."""
        if any(low <= edit.end and edit.start <= high for low, high in self._secrets_in(edit.path)):
            return True
        paths = {edit.path, finding.location.path, *(place.path for place, _ in finding.related)}
        written = edit.text.replace("\r", "")
        return any(text and text in written for path in paths for text in self._secrets_in(path).values())

    def _secrets_in(self, path: Path) -> dict[Range, str]:
        if path not in self._secrets:
            self._secrets[path] = self._find_secrets(path) if file_kinds.is_terraform(path.name) else {}
        return self._secrets[path]

    def _find_secrets(self, path: Path) -> dict[Range, str]:
        module = self._workspace.module(self._workspace.home_of(path) or path.parent)
        document = self._workspace.document(path, module.environment.versions.in_use.dialect)
        ranges = secret_ranges(module, document, 0, len(document.text))
        return {(low, high): document.text[low:high].replace("\r", "").strip('"') for low, high in ranges}
